import { TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface SearchFieldProps {
  label: string;
  maxLength?: number;
  onChange: (text: string) => void;
}

export function SearchField({ label, maxLength, onChange }: SearchFieldProps): ReactNode {
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={maxLength}
      leftSection={<IconSearch size={18} aria-hidden />}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
