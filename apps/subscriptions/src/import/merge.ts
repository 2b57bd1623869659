import { createHash } from 'node:crypto';
import type { Row, RowPlan } from './row';

/** A hash of each value that imports last gave the fields of one tenant, key or endpoint. */
export type FieldHashes = Readonly<Record<string, string>>;

/**
 * Decides between a row and what Aviso has, by the row as it was last imported. A difference that the row brings is
 * taken. One that has come about in Aviso is kept, or importing an old file again would undo a customer's edit, bring
 * back a secret that was rolled because it leaked, and enable an endpoint that is gone.
 */
export class Merge<Fields extends object> {
  /** What the row asks for. A blank asks for the default only where an import gave a value, and else for nothing. */
  readonly wanted: { readonly [Name in keyof Fields]?: Fields[Name] | null };
  /** What to remember for the next import. */
  readonly hashes: FieldHashes;

  constructor(
    { fields, blanks }: Pick<Row<Fields>, 'fields' | 'blanks'>,
    private readonly last: FieldHashes | undefined,
    private readonly overwrites: boolean,
  ) {
    const cleared = blanks.filter((name) => last && Object.hasOwn(last, name));
    this.wanted = { ...fields, ...Object.fromEntries(cleared.map((name) => [name, null])) };
    this.hashes = Object.fromEntries([
      ...Object.entries(last ?? {}).filter(([name]) => !cleared.includes(name)),
      ...Object.entries(fields).map(([name, value]) => [name, hashOf(value)]),
    ]);
  }

  get wasImported(): boolean {
    return this.last !== undefined;
  }

  /** Sorts the fields in which Aviso differs from `wanted`. */
  settle(differing: readonly string[]): Required<Pick<RowPlan, 'outcome' | 'changed' | 'kept'>> {
    const isTaken = (name: string): boolean => this.overwrites || this.hashes[name] !== this.last?.[name];
    const changed = differing.filter(isTaken);
    const kept = differing.filter((name) => !isTaken(name));
    return { outcome: changed.length > 0 ? 'updated' : 'unchanged', changed, kept };
  }
}

export function pick<Fields extends object>(fields: Fields, names: readonly string[]): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([name]) => names.includes(name)),
  ) as Partial<Fields>;
}

function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64').slice(0, 16);
}
