/**
 * Gives each row a column of its own at the least total cost, by the Hungarian method.
 * @param costs - Row by row. There are at least as many columns as rows.
 * @returns The column of each row.
 */
export function cheapestAssignment(costs: number[], rows: number, columns: number): number[] {
  const filled = (length: number, value: number) => new Array<number>(length).fill(value);
  const rowPrice = filled(rows, 0);
  // The extra column holds the row that is being placed.
  const columnPrice = filled(columns + 1, 0);
  const rowOf = filled(columns + 1, -1);
  const cameFrom = filled(columns + 1, 0);
  const slack = filled(columns + 1, Infinity);
  const reachedBy = filled(columns + 1, -1);

  for (let placing = 0; placing < rows; placing++) {
    let column = columns;
    rowOf[column] = placing;
    for (let other = 0; other < columns; other++) slack[other] = Infinity;
    while (rowOf[column] !== -1) {
      reachedBy[column] = placing;
      const row = rowOf[column]!;
      let step = Infinity;
      let next = -1;
      for (let other = 0; other < columns; other++) {
        if (reachedBy[other] === placing) continue;
        const cost = costs[row * columns + other]! - rowPrice[row]! - columnPrice[other]!;
        if (cost < slack[other]!) {
          slack[other] = cost;
          cameFrom[other] = column;
        }
        // Among equals an empty column ends the search at once.
        if (slack[other]! < step || (slack[other] === step && rowOf[other] === -1)) {
          step = slack[other]!;
          next = other;
        }
      }
      for (let other = 0; step !== 0 && other <= columns; other++) {
        if (reachedBy[other] === placing) {
          rowPrice[rowOf[other]!]! += step;
          columnPrice[other]! -= step;
        } else slack[other]! -= step;
      }
      column = next;
    }
    for (; column !== columns; column = cameFrom[column]!)
      rowOf[column] = rowOf[cameFrom[column]!]!;
  }

  const columnOf = filled(rows, 0);
  for (let column = 0; column < columns; column++) {
    if (rowOf[column] !== -1) columnOf[rowOf[column]!] = column;
  }
  return columnOf;
}
