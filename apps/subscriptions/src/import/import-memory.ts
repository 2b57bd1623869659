import { isDeepStrictEqual } from 'node:util';
import { type Session, statement } from '@aviso/postgres';
import type { Vault } from '@aviso/vault';
import type { FieldHashes } from './merge';

const READ = statement<{ name: string; sealed_hashes: string }>(
  'read-imported-rows',
  'SELECT name, sealed_hashes FROM subscriptions.imported_rows WHERE tenant_id = $1',
);

const WRITE = statement(
  'write-imported-rows',
  `INSERT INTO subscriptions.imported_rows SELECT $1, * FROM unnest($2::text[], $3::text[])
   ON CONFLICT (tenant_id, name) DO UPDATE SET sealed_hashes = excluded.sealed_hashes`,
);

const FORGET = statement(
  'forget-imported-rows',
  'DELETE FROM subscriptions.imported_rows WHERE tenant_id = $1',
);

/** What earlier imports said of one tenant's settings, keys and endpoints, each of which has a name of its own here. */
export class ImportMemory {
  private readonly unsaved = new Map<string, FieldHashes>();

  private constructor(
    private readonly vault: Vault,
    private readonly tenantId: string,
    private readonly sealed: ReadonlyMap<string, string>,
  ) {}

  static async read(session: Session, vault: Vault, tenantId: string): Promise<ImportMemory> {
    const rows = await session.run(READ, [tenantId]);
    return new ImportMemory(vault, tenantId, new Map(rows.map((row) => [row.name, row.sealed_hashes])));
  }

  static async forget(session: Session, tenantId: string): Promise<void> {
    await session.run(FORGET, [tenantId]);
  }

  get isEmpty(): boolean {
    return this.sealed.size === 0;
  }

  recall(name: string): FieldHashes | undefined {
    const sealed = this.sealed.get(name);
    return sealed === undefined ? undefined : (JSON.parse(this.vault.open(sealed)) as FieldHashes);
  }

  remember(name: string, hashes: FieldHashes): void {
    if (!isDeepStrictEqual(hashes, this.recall(name))) this.unsaved.set(name, hashes);
  }

  async save(transaction: Session): Promise<void> {
    if (this.unsaved.size === 0) return;
    const sealed = [...this.unsaved.values()].map((hashes) => this.vault.seal(JSON.stringify(hashes)));
    await transaction.run(WRITE, [this.tenantId, [...this.unsaved.keys()], sealed]);
  }
}
