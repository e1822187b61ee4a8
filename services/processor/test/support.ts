import { Processor } from '../src/processor.ts';

const ALWAYS_UP = {
  refresh: async () => {},
  firesAt: ({ wakeAt }, at) => (wakeAt <= at ? at : undefined),
  precedes: ({ wakeAt }, received) => wakeAt < received,
};

/** As after a start or a takeover. `handle` takes the inputs of one message. */
export function startProcessor(platform, uptime = ALWAYS_UP) {
  const stopping = new AbortController();
  const processor = new Processor(platform, uptime, stopping.signal);
  const ready = processor.takeOver([...Array(platform.queue.partitions).keys()]);
  const handleBodies = (...bodies) =>
    ready.then(() => processor.handle(bodies.map((body) => ({ partition: 0, body, publishedAt: Date.now() }))));
  return {
    handleBodies,
    handle: (inputs) => handleBodies(JSON.stringify(inputs)),
    flush: () => ready.then(() => processor.flush()),
    dueTimers: (upTo) => ready.then(() => processor.dueTimers(upTo)),
    stop: () => stopping.abort(),
  };
}
