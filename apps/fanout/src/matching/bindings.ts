import { compileSchema, type SchemaCheck } from '@aviso/catalogue';
import type { FieldFault } from '@aviso/contracts';
import type { Session } from '@aviso/database';
import { readBindings } from '@aviso/directory';
import type { NewEvent } from '@aviso/ledger';

/** The schemas that the operator has made binding, as of one revision of the catalogue. */
export class Bindings {
  private readonly checks = new Map<string, SchemaCheck>();

  constructor(
    readonly revision = 0,
    private readonly schemas: ReadonlyMap<string, string> = new Map(),
  ) {}

  static async read(session: Session, revision: number): Promise<Bindings> {
    const bindings = await readBindings(session);
    return new Bindings(revision, new Map(bindings.map(({ type, schema }) => [type, schema])));
  }

  faultsOf({ type, data }: NewEvent): FieldFault[] {
    const schema = this.schemas.size > 0 ? this.schemas.get(type.toLowerCase()) : undefined;
    if (schema === undefined) return [];
    try {
      return this.checkFor(schema)(JSON.parse(data.toString()), 'data');
    } catch (error) {
      // Thrown from here, it would fail every other event of the transaction, again and again.
      return [
        { field: 'data', message: `cannot be checked against its schema: ${(error as Error).message}` },
      ];
    }
  }

  private checkFor(schema: string): SchemaCheck {
    const check = this.checks.get(schema) ?? compileSchema(JSON.parse(schema) as object);
    this.checks.set(schema, check);
    return check;
  }
}
