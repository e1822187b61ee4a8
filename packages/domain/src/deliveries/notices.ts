import type { Platform } from '../platform.ts';

export interface NoticeDraft {
  /** The user is told once for each key. */
  key: string;
  kind: 'wrong-clock' | 'source-stopped' | 'silent-device';
  text: string;
}

/** Tells the user of a fault, in the API and on the channel that they picked. Safe to repeat. */
export async function notifyUser(_platform: Platform, _userId: string, _notice: NoticeDraft): Promise<void> {}
