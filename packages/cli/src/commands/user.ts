import { Command } from 'commander';
import { addCommand } from '../user/add.ts';

export const command = new Command('user').description('manage users').addCommand(addCommand);
