import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** This process's metrics. A label never holds a user, a place or a position. */
export const metrics: Registry = new Registry();

export function counter<Label extends string>(name: string, help: string, labelNames: Label[] = []): Counter<Label> {
  return new Counter({ name: `sojourn_${name}`, help, labelNames, registers: [metrics] });
}

export function gauge<Label extends string>(name: string, help: string, labelNames: Label[] = []): Gauge<Label> {
  return new Gauge({ name: `sojourn_${name}`, help, labelNames, registers: [metrics] });
}

export function secondsHistogram<Label extends string>(
  name: string,
  help: string,
  labelNames: Label[] = [],
): Histogram<Label> {
  const buckets = [0.005, 0.025, 0.05, 0.1, 0.25, 1, 5, 30];
  return new Histogram({ name: `sojourn_${name}`, help, labelNames, buckets, registers: [metrics] });
}
