import { applyDecorators } from '@nestjs/common';
import { Equals, ValidateIf } from 'class-validator';

/**
 * Marks another dialect's word for a field. Ignored like any unknown field, a list of patterns under the wrong
 * name would subscribe its endpoint to every event.
 */
export function MistakenFor(field: string): PropertyDecorator {
  return applyDecorators(
    ValidateIf(
      (request: Record<string, unknown>, value: unknown) => isGiven(value) && !isGiven(request[field]),
    ),
    Equals(undefined, { message: `is not a field of this API: write "${field}"` }),
  );
}

function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null;
}
