/** A message that the ledger holds deliveries for an endpoint that are due at `dueAtMs`, by PostgreSQL's clock. */
export interface Wake {
  readonly endpointId: string;
  readonly tenantId: string;
  readonly deliveryIds: readonly string[];
  /** The size of those deliveries' payloads together. A wake that has it names all the deliveries that it was sent for. */
  readonly bytes?: number;
  readonly dueAtMs: number;
}
