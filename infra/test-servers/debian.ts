import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type DebianSuite, onPath, unpackedFolder } from './programs.ts';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

function output(command: string, args: string[], cwd?: string): string {
  return execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

/** The mirror that this machine takes Debian from. Apt names it only once it has fetched its lists. */
function configuredMirror(): string | undefined {
  const find = (): string | undefined =>
    output('apt-get', ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian']).split('\n')[0] || undefined;
  if (!find() && process.getuid?.() === 0) output('apt-get', ['update']);
  return find();
}

function download(name: string, suite: DebianSuite, mirror: string, work: string): string {
  mkdirSync(join(work, 'lists/partial'), { recursive: true });
  writeFileSync(join(work, 'sources.list'), `deb [signed-by=${KEYRING} target=Packages] ${mirror} ${suite} main\n`);
  const options = Object.entries({
    'Dir::Etc::SourceList': join(work, 'sources.list'),
    'Dir::Etc::SourceParts': '/dev/null',
    'Dir::State::Lists': join(work, 'lists'),
    'Dir::State::Status': '/dev/null',
    'Dir::Cache': work,
    // Apt's own user cannot write to a private folder.
    'APT::Sandbox::User': 'root',
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  output('apt-get', [...options, 'update']);
  output('apt-get', [...options, 'download', name], work);
  return join(work, `${readdirSync(work).find((file) => file.endsWith('.deb'))}`);
}

/**
 * Unpacks one package of another Debian suite into `unpackedFolder`, unless it is there. It installs nothing and leaves
 * apt's own lists alone, so it suits programs with no dependencies, as those in Go are. Off Debian it does nothing.
 */
export function unpackFromDebian(name: string, suite: DebianSuite): void {
  const folder = unpackedFolder(name, suite);
  if (existsSync(folder) || !onPath('apt-get')) return;
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  try {
    const mirror = configuredMirror();
    if (!mirror) return;
    console.error(`Fetching ${name} from Debian ${suite}`);
    output('dpkg-deb', ['--extract', download(name, suite, mirror, work), join(work, 'files')]);
    renameSync(join(work, 'files'), folder);
  } catch {
    console.error(`${name} could not be fetched from Debian ${suite}.`);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
