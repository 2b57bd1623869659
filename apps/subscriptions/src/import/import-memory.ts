import { isDeepStrictEqual } from 'node:util';
import { type Session, statement } from '@aviso/postgres';
import type { Vault } from '@aviso/vault';
import type { FieldHashes } from './merge';

/** What was last imported under one name, as it is stored. */
export interface Remembered {
  readonly tenant_id: string;
  readonly name: string;
  readonly sealed_hashes: string;
}

const READ = statement<Remembered>(
  'read-imported-rows',
  'SELECT tenant_id, name, sealed_hashes FROM subscriptions.imported_rows WHERE tenant_id = ANY ($1::text[])',
);

const WRITE = statement(
  'write-imported-rows',
  `INSERT INTO subscriptions.imported_rows
   SELECT * FROM json_to_recordset($1) AS given (tenant_id text, name text, sealed_hashes text)
   ON CONFLICT (tenant_id, name) DO UPDATE SET sealed_hashes = excluded.sealed_hashes`,
);

const FORGET = statement(
  'forget-imported-rows',
  'DELETE FROM subscriptions.imported_rows WHERE tenant_id = $1',
);

export function readRemembered(session: Session, tenantIds: readonly string[]): Promise<Remembered[]> {
  return session.run(READ, [tenantIds]);
}

export async function saveRemembered(transaction: Session, rows: readonly Remembered[]): Promise<void> {
  if (rows.length > 0) await transaction.run(WRITE, [JSON.stringify(rows)]);
}

export async function forgetImports(transaction: Session, tenantId: string): Promise<void> {
  await transaction.run(FORGET, [tenantId]);
}

/** What earlier imports said of one tenant's settings, keys and endpoints, each of which has a name of its own here. */
export class ImportMemory {
  private readonly news = new Map<string, FieldHashes>();

  constructor(
    private readonly vault: Vault,
    private readonly tenantId: string,
    private readonly stored: readonly Remembered[],
  ) {}

  recall(name: string): FieldHashes | undefined {
    const row = this.stored.find((each) => each.name === name);
    return row && (JSON.parse(this.vault.open(row.sealed_hashes)) as FieldHashes);
  }

  remember(name: string, hashes: FieldHashes): void {
    if (!isDeepStrictEqual(hashes, this.recall(name))) this.news.set(name, hashes);
  }

  unsaved(): Remembered[] {
    return [...this.news].map(([name, hashes]) => ({
      tenant_id: this.tenantId,
      name,
      sealed_hashes: this.vault.seal(JSON.stringify(hashes)),
    }));
  }
}
