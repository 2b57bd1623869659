import type { EventType } from '@aviso/catalogue';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What the operator has said of a type. It replaces any shipped entry. */
@Entity({ schema: 'subscriptions', name: 'event_types' })
export class EventTypeRow {
  /** The type in lower case. */
  @PrimaryColumn('text') id!: string;
  /** Null takes a shipped type out of the catalogue. */
  @Column('simple-json', { nullable: true }) entry!: EventType | null;
  @Column('text', { nullable: true }) binding_schema!: string | null;
}
