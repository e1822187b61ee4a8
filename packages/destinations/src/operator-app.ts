import { type Environment, readSettings, webAddressSetting } from '@sojourn/runtime/settings';
import { z } from 'zod';
import { SendFailure } from './failure.ts';

/** The operator's app at a hosted service. */
export interface OperatorApp {
  /** The names of its settings. */
  keys: [id: string, secret: string];
  read(env: Environment): { id: string; secret: string };
  /** The service's origin: `usual`, unless the operator has configured a proxy or a stand-in. */
  origin(env: Environment, usual: string): string;
}

export function operatorApp(service: 'FOURSQUARE' | 'FACEBOOK' | 'GOOGLE'): OperatorApp {
  const [idKey, secretKey, urlKey] = [
    `SOJOURN_${service}_CLIENT_ID`,
    `SOJOURN_${service}_CLIENT_SECRET`,
    `SOJOURN_${service}_URL`,
  ];
  return {
    keys: [idKey, secretKey],
    read(env) {
      const { [idKey]: id, [secretKey]: secret } = readSettings(
        { [idKey]: z.string().optional(), [secretKey]: z.string().optional() },
        env,
      );
      if (!id || !secret) throw new SendFailure('not-sent', `The operator must set ${idKey} and ${secretKey}.`);
      return { id, secret };
    },
    origin: (env, usual) => readSettings({ [urlKey]: webAddressSetting().optional() }, env)[urlKey] ?? usual,
  };
}
