import { type FieldFault, LIMITS, Refusal } from '@aviso/contracts';
import type { UnitOfWork } from '@aviso/postgres';
import { readInput } from '@aviso/rest';
import type { Type } from '@nestjs/common';
import type { ImportResult } from './shapes';

/** What is to become of a row, and how to bring that about. */
export interface RowPlan extends Partial<Pick<ImportResult, 'changed' | 'kept'>> {
  readonly outcome: ImportResult['outcome'];
  write?(unit: UnitOfWork): Promise<unknown>;
}

/** One row of a request. Its checks go on after a fault, so that one answer names all that is wrong with it. */
export class Row<Fields extends object = object> {
  /** Those that are not null and have passed their rules. */
  readonly fields: Partial<Fields>;
  /** The names of those that are null. */
  readonly blanks: readonly string[];
  readonly faults: FieldFault[] = [];
  readonly warnings = new Set<string>();
  plan: RowPlan = { outcome: 'refused' };

  constructor(shape: Type<Fields>, json: object) {
    const entries = Object.entries(json);
    this.blanks = entries.filter(([, value]) => value === null).map(([name]) => name);
    const given = Object.fromEntries(entries.filter(([, value]) => value !== null));
    const read = this.check(() => readInput(shape, given));
    // A refusal names only so many faults. Past that number, a field that is not named may still be wrong.
    const passed = Object.entries(read ?? (this.faults.length < LIMITS.faultsInRefusal ? given : {}));
    this.fields = Object.fromEntries(
      passed.filter(([name, value]) => value !== undefined && !this.hasFault(name)),
    ) as Partial<Fields>;
  }

  hasFault(field: string): boolean {
    return this.faults.some((fault) => fault.field === field);
  }

  /** Only a field's first fault is kept, since any other follows from leaving that field out. */
  addFault(field: string, message: string): void {
    if (!this.hasFault(field)) this.faults.push({ field, message });
  }

  /** Takes note of a refusal, and throws any other error. */
  addRefusal(error: unknown): undefined {
    if (!(error instanceof Refusal)) throw error;
    if (error.faults.length === 0) this.addFault('row', `is refused. ${error.message}`);
    for (const { field, message } of error.faults) this.addFault(field, message);
    return undefined;
  }

  /** Gives the result of `work`, or nothing if it is refused. */
  check<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      return this.addRefusal(error);
    }
  }

  get result(): ImportResult {
    const errors = this.faults;
    if (errors.length > 0) return { outcome: 'refused', changed: [], kept: [], warnings: [], errors };
    const { outcome, changed = [], kept = [] } = this.plan;
    return { outcome, changed, kept, warnings: [...this.warnings], errors };
  }
}
