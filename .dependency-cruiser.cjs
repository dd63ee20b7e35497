const lobby = '^packages/lobby-sdk/src';

/** The folders of lobby-sdk, each of which may import only those before it. */
const layers = ['model', 'commands', 'reactions', 'runtime', 'api'];

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'no-unresolved',
      comment: 'An import that cannot be followed could hide a cycle.',
      severity: 'error',
      from: {},
      to: { couldNotResolve: true },
    },
    ...layers.map((layer, at) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: 'error',
      from: { path: `${lobby}/${layer}/` },
      to: { path: `${lobby}/`, pathNot: `${lobby}/(${layers.slice(0, at + 1).join('|')})/` },
    })),
    {
      name: 'features-use-the-public-entry',
      severity: 'error',
      from: { path: `${lobby}/features/([^/]+)/` },
      to: {
        path: `${lobby}/`,
        pathNot: `${lobby}/(index\\.ts$|features/$1/|features/[^/]+/index\\.ts$)`,
      },
    },
    {
      name: 'the-entry-loads-no-feature',
      severity: 'error',
      from: { path: `${lobby}/[^/]+$` },
      to: { path: `${lobby}/features/` },
    },
  ],
  options: {
    exclude: { path: '\\.test(-d)?\\.ts$' },
    doNotFollow: { path: 'node_modules|/dist/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};
