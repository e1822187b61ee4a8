import { Command } from 'commander';
import { addCommand } from '../user/add.ts';
import { inviteCommand } from '../user/invite.ts';
import { listCommand } from '../user/list.ts';
import { manageCommands } from '../user/manage.ts';

export const command = new Command('user').description('manage users');
for (const action of [addCommand, inviteCommand, listCommand, ...manageCommands]) command.addCommand(action);
