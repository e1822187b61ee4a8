// Lets Node 20 run the project's TypeScript in place: node --import ./scripts/typescript.js FILE.ts
import { register } from 'node:module';

register('./typescript-hooks.js', import.meta.url);
process.setSourceMapsEnabled(true);
