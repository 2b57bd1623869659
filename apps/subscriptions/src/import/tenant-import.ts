import type { Caller } from '@aviso/access';
import type { Session } from '@aviso/postgres';
import type { ImportMemory } from './import-memory';
import { Merge } from './merge';
import type { Row } from './row';
import type { Existing } from './existing';

/** Who imports, and whether the rows also undo what was done in Aviso. */
export interface ImportTerms {
  readonly caller: Caller;
  readonly overwrites: boolean;
}

/** What the rows of one tenant are planned against. The keys of publishers count as those of a tenant with an empty id. */
export class TenantImport {
  private readonly names = new Set<string>();

  constructor(
    readonly session: Session,
    readonly caller: Caller,
    readonly overwrites: boolean,
    readonly existing: Existing,
    private readonly memory: ImportMemory,
  ) {}

  /** Lays a row beside the one that was last imported under the same name. `field` is the one that gives it that name. */
  merge<Fields extends object>(row: Row<Fields>, name: string, field: string): Merge<Fields> {
    if (this.names.has(name)) row.addFault(field, 'is the same as in an earlier row');
    this.names.add(name);
    const merge = new Merge(row, this.memory.recall(name), this.overwrites);
    this.memory.remember(name, merge.hashes);
    return merge;
  }
}
