/** `inputs` is ordered within each partition. The others are shared work, in no order. */
export const QUEUE_NAMES = ['inputs', 'deliveries', 'polls'] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];
export type SharedQueueName = Exclude<QueueName, 'inputs'>;

export interface OutgoingMessage {
  /** Chooses the partition on `inputs`, and is 0 elsewhere. */
  partition: number;
  /** At most `MAX_BODY_BYTES` as UTF-8. */
  body: string;
}

export const MAX_BODY_BYTES = 512 * 1024;

export interface Message extends OutgoingMessage {
  /** Unique within its queue. */
  sequence: number;
  publishedAt: number;
}

/** A taken message is leased: no other consumer gets it until it is released, or the lease runs out. */
export interface Consumer {
  /** Resolves as soon as there is work, with a bounded batch of at most `max`; with none when `signal` aborts. */
  take(max: number, signal: AbortSignal): Promise<Message[]>;
  /** Removes finished messages. An ack can be lost, so handling a message twice must be harmless. */
  ack(messages: Message[]): Promise<void>;
  /** Renews the lease during long work. */
  extend(messages: Message[]): Promise<void>;
  /** Releases whatever it took and did not ack. */
  close(): Promise<void>;
}

/** Reads the partitions that the caller has leased, each in the order published. */
export interface PartitionConsumer extends Consumer {
  /**
   * Sets the partitions to read, also while a `take` is waiting. On a newly gained one, the messages that its last
   * owner took and never acked come first, at once.
   */
  assign(partitions: number[]): Promise<void>;
}

export interface Backlog {
  /** Published and not yet acked. */
  messages: number;
  bytes: number;
  oldestPublishedAt: number | null;
}

/** Two sequences, by which a publisher can follow its messages with no clock. */
export interface Progress {
  /** That of the newest message. */
  published: number;
  /** Every message up to this one has been acked. */
  finished: number;
}

export interface LogQuery {
  fromTime?: number;
  fromSequence?: number;
  partition?: number;
}

/** The replay log. Entries stay until the retention ends, and reading does not consume them. */
export interface RetainedLog {
  readonly retentionMs: number;
  append(entries: OutgoingMessage[]): Promise<void>;
  /** Batches of entries in order, up to the end of the log as it was at the call. */
  read(query: LogQuery): AsyncIterable<Message[]>;
  /** Drops entries past the retention, where the backend does not do so by itself. */
  trim(now: number): Promise<void>;
  /** Drops every entry. */
  purge(): Promise<void>;
}

/** Every method throws `UnavailableError` while the backend is down or full. */
export interface Queue {
  /** Fixed when the queue was created. */
  readonly partitions: number;
  readonly log: RetainedLog;
  /** Resolves once all are durable. After a failure, some may have been stored. */
  publish(queue: QueueName, messages: OutgoingMessage[]): Promise<void>;
  consume(queue: SharedQueueName): Promise<Consumer>;
  consumePartitions(): Promise<PartitionConsumer>;
  backlog(queue: QueueName): Promise<Backlog>;
  progress(queue: QueueName): Promise<Progress>;
  /** Tells listeners in every process, this one included. It can be lost, so a cache that relies on it also expires. */
  announce(topic: string, text: string): Promise<void>;
  /** Returns the function that stops listening. */
  listen(topic: string, listener: (text: string) => void): () => void;
  /** Resolves where the backend can be reached. */
  ping(): Promise<void>;
  close(): Promise<void>;
}
