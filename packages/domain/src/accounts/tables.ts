import type { AnyTable } from '@sojourn/store/table';

export const accountTables: AnyTable[] = [];
