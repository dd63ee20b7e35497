const UNREACHED = 2 ** 30;

/** Gives each row a column of its own at the least total cost, by the Hungarian method. */
export class Assignment {
  /** Whole numbers, row by row. Fill it before `solve`. */
  readonly costs: Int32Array;
  private readonly rowPrice: Int32Array;
  private readonly columnPrice: Int32Array;
  private readonly rowOf: Int32Array;
  private readonly columnOf: Int32Array;
  private readonly cameFrom: Int32Array;
  private readonly slack: Int32Array;
  private readonly reachedBy: Int32Array;

  constructor(private readonly columns: number) {
    // The extra column holds the row that is being placed.
    const list = () => new Int32Array(columns + 1);
    this.costs = new Int32Array(columns * columns);
    this.rowPrice = list();
    this.columnPrice = list();
    this.rowOf = list();
    this.columnOf = list();
    this.cameFrom = list();
    this.slack = list();
    this.reachedBy = list();
  }

  /** The column of each of the first `rows` rows, valid until the next call. */
  solve(rows: number): Int32Array {
    const { columns, rowOf, columnOf } = this;
    for (let at = 0; at <= columns; at++) {
      this.rowPrice[at] = this.columnPrice[at] = 0;
      rowOf[at] = this.reachedBy[at] = -1;
    }
    for (let row = 0; row < rows; row++) this.place(row);
    for (let column = 0; column < columns; column++) {
      if (rowOf[column] !== -1) columnOf[rowOf[column]!] = column;
    }
    return columnOf;
  }

  // Finds the cheapest chain of moves that ends in an empty column, and makes them.
  private place(placing: number): void {
    const { columns, costs, rowPrice, columnPrice, rowOf, cameFrom, slack, reachedBy } = this;
    let column = columns;
    rowOf[column] = placing;
    for (let other = 0; other < columns; other++) slack[other] = UNREACHED;
    while (rowOf[column] !== -1) {
      reachedBy[column] = placing;
      const row = rowOf[column]!;
      let step = UNREACHED;
      let next = -1;
      for (let other = 0; other < columns; other++) {
        if (reachedBy[other] === placing) continue;
        const cost = costs[row * columns + other]! - rowPrice[row]! - columnPrice[other]!;
        if (cost < slack[other]!) {
          slack[other] = cost;
          cameFrom[other] = column;
        }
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
}
