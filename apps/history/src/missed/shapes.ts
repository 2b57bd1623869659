import { textRule } from '@aviso/contracts';
import type { MissedCount } from '@aviso/ledger-history';
import { OptionalField } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

export class MissedQuery {
  @OptionalField(textRule(64), { description: 'By default, every endpoint.' })
  endpoint_id?: string;
}

export class MissedView implements MissedCount {
  @ApiProperty() endpoint_id!: string;
  @ApiProperty({ type: 'integer', description: 'Events whose delivery failed, and never arrived.' })
  failed!: number;
  @ApiProperty({ type: 'integer', description: 'Events that never had a delivery.' }) unsent!: number;
  @ApiProperty({ type: Date, nullable: true, description: 'When the first of them was accepted.' })
  since!: Date | null;
  @ApiProperty({ description: 'False while the figures are provisional. Each request counts further.' })
  complete!: boolean;
}

export class MissedList {
  @ApiProperty({ type: [MissedView] }) data!: MissedView[];
}
