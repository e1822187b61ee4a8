import { freePorts } from './ports.ts';
import { requireProgram } from './programs.ts';
import { Server } from './server.ts';

/** A CalDAV server that takes any name and password, and gives each name the calendars under `/NAME/`. */
export async function startRadicale(): Promise<Server> {
  const [[port = 0], program] = [await freePorts(1), requireProgram('radicale')];
  const options = ['--config', '', '--auth-type', 'none', '--logging-level', 'info'];
  return Server.launch({
    port,
    url: `http://127.0.0.1:${port}`,
    words: (folder) => [...program, ...options, '--hosts', `127.0.0.1:${port}`, '--storage-filesystem-folder', folder],
    ready: /Radicale server ready/,
  });
}
