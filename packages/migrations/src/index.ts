export type { OldRowSource } from './load.ts';
export { migrate } from './migrate.ts';
export { restoreOldRows } from './restore.ts';
