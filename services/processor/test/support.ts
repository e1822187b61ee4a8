import { Holding } from '../src/holding.ts';
import { Processor } from '../src/processor.ts';

const listening = {
  refresh: async () => {},
  mayFire: () => true,
  precedes: ({ wakeAt }, received) => wakeAt < received,
};

/** As after a start or a takeover. It holds nothing back unless `options` say so. */
export async function startProcessor(platform, options = {}) {
  const defaults = { turnsASecond: Number.POSITIVE_INFINITY, isSoleOwner: () => true };
  const holding = new Holding(platform, { ...defaults, ...options });
  await holding.own([...Array(platform.queue.partitions).keys()]);
  const processor = new Processor(platform, listening, holding);
  const handleBatch = (inputs) => processor.handle([{ body: JSON.stringify(inputs), publishedAt: performance.now() }]);
  return {
    holding,
    handleBatch,
    handle: async (inputs) => (await handleBatch(inputs))?.(),
  };
}
