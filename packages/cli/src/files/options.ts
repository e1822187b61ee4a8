import type { ReadOptions } from '@sojourn/sources/files/read';
import { DATE_ORDERS } from '@sojourn/sources/files/values/dates';
import { type Command, Option } from 'commander';

export type FileOptions = Pick<ReadOptions, 'timeZone' | 'dateOrder' | 'encoding'>;

/** The options that settle what a file leaves open. */
export function addFileOptions(command: Command): Command {
  return command
    .option('--time-zone <zone>', 'for times that have no zone, such as Europe/Berlin, UTC or +02:00')
    .addOption(new Option('--date-order <order>', 'for dates such as 01/02/2024').choices(DATE_ORDERS))
    .option('--encoding <name>', 'for text that is not UTF-8, such as windows-1252 or utf-16');
}
