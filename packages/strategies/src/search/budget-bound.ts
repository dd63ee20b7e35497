import { deviationPriceOf } from './match-cost.js';
import type { TicketTable } from './ticket-table.js';

/** Shows from a part of a group that no way to finish it is cheap enough, which spares most of the splits. */
export class BudgetBound {
  private readonly price: number;
  private largestBudget = 0;
  private isRising = false;

  constructor(private readonly table: TicketTable) {
    this.price = deviationPriceOf(table);
  }

  begin(candidates: readonly number[], isRising: boolean): void {
    this.isRising = isRising;
    this.largestBudget = 0;
    for (let at = 1; at < candidates.length; at++)
      this.largestBudget = Math.max(this.largestBudget, this.table.budget![candidates[at]!]!);
  }

  /** The least by which a match with these tickets can be above its budget. */
  leastExcessWith(members: readonly number[], ticket: number): number {
    const { rating, size, budget, view } = this.table;
    const { capacity } = view.mode;
    // Ratings are measured from the new ticket's.
    let players = size[ticket]!;
    let budgets = players * budget![ticket]!;
    let sum = 0;
    let squares = 0;
    for (let at = 0; at < members.length; at++) {
      const member = members[at]!;
      const offset = rating[member]! - rating[ticket]!;
      players += size[member]!;
      budgets += size[member]! * budget![member]!;
      sum += size[member]! * offset;
      squares += size[member]! * offset * offset;
    }
    // At best the missing players are at the group's mean. If none can be below the new ticket, they are at best level with it.
    const variance =
      Math.max(0, squares - (sum * sum) / (this.isRising ? capacity : players)) / capacity;
    return (
      this.price * Math.sqrt(variance) -
      (budgets + (capacity - players) * this.largestBudget) / capacity
    );
  }
}
