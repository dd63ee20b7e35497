// `npm run demo`. Set PORT to serve on another port than 3000.
import { startDemo } from './demo.js';

const BIRDS =
  `Auk Crane Dove Egret Finch Grebe Heron Ibis Jay Kite Lark Merlin Noddy Owl Petrel Quail
  Raven Stork Tern Veery Wren Avocet Bittern Curlew Dunlin Eider Fulmar Gannet Hobby Junco Knot
  Linnet`.split(/\s+/);

const demo = await startDemo(Number(process.env.PORT ?? 3000)).catch((error) => {
  if (error.code !== 'EADDRINUSE') throw error;
  console.error(`Port ${error.port} is taken. Choose another: PORT=3001 npm run demo`);
  process.exit(1);
});

await demo.addBot({ name: 'Robin', rating: 1500, thinkMs: 1000 });
// None is within 70 of a newcomer's 1500, so a first search has to widen.
for (const [i, name] of BIRDS.entries()) {
  const rating = 1500 + (i % 2 ? 1 : -1) * (70 + 4 * i);
  await demo.addBot({ name, rating, mode: i % 8 < 3 ? 'duel' : 'doubles', thinkMs: 2000 });
}
console.log(`Open ${demo.url} in a browser. Each tab is a player. Ctrl+C stops it.`);
