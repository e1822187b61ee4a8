import { ALL_TABLES, openQueueOf, requireVault, settleFingerprint } from '@sojourn/operations';
import { createPlatform } from '@sojourn/platform';
import { openQueue, readQueueSettings } from '@sojourn/queue';
import { systemClock } from '@sojourn/runtime/clock';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { messageOf } from '@sojourn/runtime/errors';
import { HostGuard } from '@sojourn/runtime/host-guard';
import type { Environment } from '@sojourn/runtime/settings';
import { OldFormatError, openDatabase } from '@sojourn/store';
import { hasNoData } from '../existing-platform.ts';
import { metricsAddress } from '../serve/metrics.ts';
import { checkDataFolder } from './disk.ts';
import { attempt, type Finding, ok, problem, warning } from './finding.ts';
import { checkMail, checkPublicUrl } from './outside.ts';
import { checkRunning } from './running.ts';

const SETTING_REMEDY = 'Correct that setting.';
const UPGRADE_REMEDY = 'Back it up with the old release, stop that, and run "sojourn serve", which migrates it.';

/** Notes how opening one part went. The checks that need a part which failed are left out. */
async function opened<Part>(
  findings: Finding[],
  [check, message, remedy]: [check: string, message: string, remedy: string],
  open: () => Promise<Part>,
): Promise<Part | undefined> {
  try {
    const part = await open();
    findings.push(ok(check, message));
    return part;
  } catch (error) {
    const isOld = error instanceof OldFormatError;
    findings.push(isOld ? warning(check, error.message, UPGRADE_REMEDY) : problem(check, messageOf(error), remedy));
    return undefined;
  }
}

async function checkData(config: Config): Promise<Finding[]> {
  const { backend } = config;
  const findings: Finding[] = [];
  const remedy = (setting: string): string =>
    backend.kind === 'scaled'
      ? `Check that the server is up, and its address and password in ${setting}.`
      : 'Check that this user can write to SOJOURN_DATA_DIR, and that its disk has room.';
  const store = await opened(findings, ['store', 'It opens.', remedy('SOJOURN_MONGODB_URL')], () =>
    openDatabase(backend, ALL_TABLES),
  );
  const queue = await opened(findings, ['queue', 'It opens.', remedy('SOJOURN_NATS_URL')], () =>
    store ? openQueueOf(config, store) : openQueue(config),
  );
  const secretRemedy = 'See "A lost secret" in docs/operating/backups.md.';
  const vault =
    store &&
    (await opened(findings, ['secret', 'It fits the data.', secretRemedy], async () =>
      requireVault(config, await settleFingerprint(config, store)),
    ));
  const close = async (): Promise<void> => void (await Promise.all([store?.close(), queue?.close()]));
  const platform = store && queue && vault && createPlatform(config, store, queue, () => vault);
  const checks = [
    backend.kind === 'embedded' && attempt('disk', remedy(''), () => checkDataFolder(backend.dataDir)),
    backend.kind === 'scaled' &&
      store &&
      attempt('mongodb', remedy('SOJOURN_MONGODB_URL'), async () =>
        (await import('./mongodb.ts')).checkMongodb(backend.mongodbUrl, systemClock),
      ),
    backend.kind === 'scaled' &&
      queue &&
      attempt('nats', remedy('SOJOURN_NATS_URL'), async () => (await import('./nats.ts')).checkNats(backend.natsUrl)),
    platform && attempt('services', 'Mend what it names, and run this again.', () => checkRunning(platform)),
  ];
  for (const check of checks) findings.push(...((await check) || []));
  await close();
  return findings;
}

/** It contacts only the servers that the settings name. */
export async function diagnose(env: Environment): Promise<Finding[]> {
  const findings: Finding[] = [];
  const config = await opened(
    findings,
    ['settings', 'Those that all services share are valid.', SETTING_REMEDY],
    async () => {
      const read = readConfig(env);
      readQueueSettings(read);
      metricsAddress(env);
      new HostGuard(read.allowedPrivateHosts);
      return read;
    },
  );
  if (!config) return findings;
  const noData = warning(
    'store',
    'There is no data yet.',
    'Run "sojourn serve", or set the server’s SOJOURN_DATA_DIR.',
  );
  const others = [hasNoData(config) ? [noData] : checkData(config), checkPublicUrl(config), checkMail(config)];
  return [...findings, ...(await Promise.all(others)).flat()];
}
