import { LIMITS, oneOfRule, textRule } from '@aviso/contracts';
import { type Alteration, ALTERATIONS } from '@aviso/ledger-history';
import { OptionalField, PageOf, PageQuery, queryTimeRule } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { OriginField } from '../origins';

const BODIES = ['include', 'omit'] as const;

export class ReceiptsQuery extends PageQuery {
  /** Most documents then fit one page, with all their retries. */
  @ApiProperty({ type: 'integer', required: false, default: LIMITS.pageSize })
  override limit?: string = String(LIMITS.pageSize);

  @OptionalField(textRule(LIMITS.subjectLength), {
    description: 'Give this, `delivery_id`, `since` or `until`.',
  })
  subject?: string;

  @OriginField()
  origin_tenant_id?: string;

  @OptionalField(textRule(64))
  delivery_id?: string;

  @OptionalField(queryTimeRule, {
    format: 'date-time',
    description: 'The event was accepted at this time or later.',
  })
  since?: string;

  @OptionalField(queryTimeRule, {
    format: 'date-time',
    description: 'The event was accepted before this time.',
  })
  until?: string;

  @OptionalField(oneOfRule(BODIES), {
    enum: BODIES,
    default: 'include',
    description: 'With `omit`, every `body` is null.',
  })
  bodies?: (typeof BODIES)[number];
}

export class ReceiptView {
  @ApiProperty({ description: "The leaf's bytes in base64. They are JSON, with the attempt's fields." })
  entry!: string;
  @ApiProperty({
    type: String,
    nullable: true,
    description: 'The bytes sent, in base64. Null where they cannot be proved.',
  })
  body!: string | null;
  @ApiProperty({ type: 'integer', description: "The entry's place in the log, from 0." })
  index!: number;
  @ApiProperty({ type: [String], description: "RFC 6962's inclusion path, in base64." })
  proof!: string[];
  @ApiProperty({ description: 'The signed checkpoint that the proof leads to.' })
  checkpoint!: string;
}

export class AlteredView {
  @ApiProperty() delivery_id!: string;
  @ApiProperty({ type: 'integer' }) number!: number;
  @ApiProperty({
    type: String,
    enum: ALTERATIONS,
    description:
      'Its row is not what was sealed, or is gone, or its event no longer gives the `body` that it sent.',
  })
  problem!: Alteration;
}

export class ReceiptPage extends PageOf(ReceiptView) {
  @ApiProperty({
    type: 'integer',
    description: "How many of this page's attempts are not sealed yet, and so have no receipt.",
  })
  unsealed!: number;
  @ApiProperty({
    type: [AlteredView],
    description: "This page's attempts that the database no longer has as they were.",
  })
  altered!: AlteredView[];
}
