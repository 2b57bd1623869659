import { oneOfRule } from '@aviso/contracts';
import { OptionalField } from '@aviso/rest';
import { OmitType } from '@nestjs/swagger';
import { DeliveriesQuery } from '../deliveries/deliveries.query';

const FORMATS = ['csv', 'jsonl'] as const;
const SEPARATORS = ['comma', 'semicolon'] as const;

export type ListSeparator = (typeof SEPARATORS)[number];

export class ExportQuery extends OmitType(DeliveriesQuery, ['limit', 'cursor']) {
  @OptionalField(oneOfRule(FORMATS), { enum: FORMATS, default: 'csv' })
  format?: (typeof FORMATS)[number];

  @OptionalField(oneOfRule(SEPARATORS), {
    enum: SEPARATORS,
    description:
      'Writes the CSV for an Excel with this list separator, and keeps it from rounding ids that look like numbers.',
  })
  excel?: ListSeparator;
}
