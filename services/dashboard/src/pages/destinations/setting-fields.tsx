import { Checkbox, NativeSelect, Stack, TextInput } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { changedFields } from '../../api/changes.ts';
import type { Schemas } from '../../api/client.ts';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PasswordField } from '../../ui/password-fields.tsx';
import { WHOLE_NUMBER } from '../../ui/whole-number.ts';
import type { Destination } from '../places/audience.tsx';
import type { Kind } from './queries.ts';

type Field = Schemas['SettingField'];
type Value = string | number | boolean;
type Binding = (name: string) => { name: string; error: string | undefined };

function SettingInput({ field, bind, saved }: { field: Field; bind: Binding; saved?: Destination }): ReactNode {
  const { name, title: label, description, type, required, choices } = field;
  const value = saved?.settings[name] ?? field.default;
  const shared = { label, description, ...bind(name) };
  if (type === 'switch') return <Checkbox {...shared} defaultChecked={value === true} />;
  if (type === 'choice') {
    const data = choices.map((choice) => ({ value: choice, label: choice.charAt(0).toUpperCase() + choice.slice(1) }));
    return <NativeSelect {...shared} data={data} defaultValue={String(value)} />;
  }
  const isStored = saved?.storedSecrets.includes(name);
  const placeholder = (isStored && 'Stored. Type to replace it.') || (required ? undefined : 'Optional');
  if (type === 'secret') {
    return (
      <Stack gap="xs">
        <PasswordField {...shared} required={false} placeholder={placeholder} autoComplete="new-password" />
        {isStored && <Checkbox size="xs" name={`forget.${name}`} label={`Remove the stored ${label.toLowerCase()}`} />}
      </Stack>
    );
  }
  return (
    <TextInput
      {...shared}
      {...(type === 'number' ? WHOLE_NUMBER : { type })}
      required={required}
      placeholder={placeholder}
      defaultValue={String(value ?? '')}
      autoCapitalize="none"
      autoComplete="off"
      spellCheck={false}
    />
  );
}

interface SettingFieldsProps {
  fields: Field[];
  /** Gives each input its name and error. */
  bind: Binding;
  saved?: Destination;
  /** Shown beneath the field. */
  warningOf?: (field: Field) => string | undefined;
}

export function SettingFields({ fields, bind, saved, warningOf }: SettingFieldsProps): ReactNode {
  return fields.map((field) => {
    const warning = warningOf?.(field);
    return (
      <Fragment key={field.name}>
        <SettingInput {...{ field, bind, saved }} />
        {warning && <Notice tone="warning">{warning}</Notice>}
      </Fragment>
    );
  });
}

/** What was typed under `prefix`. An emptied setting is null, but an empty secret is left out, and so kept. */
export function readSettings(kind: Kind, { text, optional }: Fields, prefix = ''): [string, Value | null][] {
  return kind.fields.flatMap(({ name, type }): [string, Value | null][] => {
    const typed = text(prefix + name);
    if (type === 'switch') return [[name, typed !== '']];
    if (type === 'secret') return typed || optional(`forget.${name}`) ? [[name, typed || null]] : [];
    if (!typed.trim()) return [[name, null]];
    return [[name, type === 'number' ? Number(typed) : typed.trim()]];
  });
}

type SettingChanges = Record<string, Value | null>;

/** A secret counts as changed whenever it is typed or removed, as its stored value is not known here. */
export function changedSettings(fields: Fields, opened: Destination, kind: Kind): SettingChanges {
  const plain = kind.fields.filter(({ type }) => type !== 'secret');
  const before = Object.fromEntries(plain.map(({ name }) => [name, opened.settings[name] ?? null]));
  return changedFields<SettingChanges>(
    before,
    Object.fromEntries(readSettings(kind, fields, 'settings.')),
  ) as SettingChanges;
}

const AFTER_MOVING: Record<Kind['connects'], string | undefined> = {
  'at-once': undefined,
  browser: undefined,
  oauth: 'You will have to connect again.',
  confirmation: 'The recipient will be asked to confirm.',
};

/** What a new server or recipient in `field` costs, if anything. */
export function moveWarning(field: Field, changes: SettingChanges, saved: Destination, kind: Kind): string | undefined {
  if (!field.isAddress || !(field.name in changes)) return undefined;
  const lost = kind.fields.filter(({ name }) => saved.storedSecrets.includes(name) && !(name in changes));
  const secrets = lost.map(({ title }) => title.toLowerCase()).join(' and ');
  const loss = secrets && `Changing “${field.title}” removes the stored ${secrets}, unless you type it again.`;
  return [loss, AFTER_MOVING[kind.connects]].filter(Boolean).join(' ');
}
