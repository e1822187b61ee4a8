import { once } from 'node:events';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import type { Platform, Service } from '@sojourn/platform';
import { lendConnections } from '@sojourn/sqlite/thread';

export interface ProcessorSetUp {
  workerId: string;
  connections: Map<string, MessagePort>;
}

export interface ProcessorCall {
  name: 'metrics' | 'stop';
  reply: MessagePort;
}

/**
 * Gives the processor a core and a heap of its own, so that deciding holds up no upload. Its code loads from this call
 * on. As on any thread, an error that it does not catch ends the process.
 */
export function processorOnThread(): { start(platform: Platform): Promise<Service> } {
  const worker = new Worker(new URL('./processor-thread.js', import.meta.url));

  async function call<Result>(name: ProcessorCall['name']): Promise<Result> {
    const { port1, port2: reply } = new MessageChannel();
    worker.postMessage({ name, reply } satisfies ProcessorCall, [reply]);
    const [result] = await once(port1, 'message');
    port1.close();
    return result;
  }

  // Until it is started, it must not keep a process alive whose start has failed.
  worker.unref();
  return {
    async start({ workerId }) {
      const connections = lendConnections();
      worker.postMessage({ workerId, connections } satisfies ProcessorSetUp, [...connections.values()]);
      await once(worker, 'message');
      return { stop: () => call('stop'), readMetrics: () => call('metrics') };
    },
  };
}
