import type { AnyTable } from '@sojourn/store/table';

export const deliveryTables: AnyTable[] = [];
