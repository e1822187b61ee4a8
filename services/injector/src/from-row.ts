import { type Delivery, deliveries } from '@sojourn/delivery';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import type { Row } from '@sojourn/store';

/** A transaction whose first run takes `row` as just read, which saves a round trip. A rerun reads it. */
export function inTransactionFrom<Result>(
  platform: Platform,
  row: Row<Delivery>,
  work: (transaction: InTransaction) => Promise<Result>,
): Promise<Result> {
  let runs = 0;
  return inTransaction(platform, (transaction) => {
    if (runs++ === 0) transaction.store.assume(deliveries, row);
    return work(transaction);
  });
}
