/** Something that Aviso did not do. The names are those that `aviso evidence audit --json` prints. */
export type Finding = AttemptFinding | DeliveryFinding | PositionFinding | LogFinding;

export interface AttemptFinding {
  /** `body` means that the row is intact, and that its event or context no longer gives the bytes that it sent. */
  readonly problem: 'changed' | 'removed' | 'added' | 'body';
  readonly delivery_id: string;
  readonly number: number;
  /** The attempt's place in the log, if it has one. */
  readonly index?: number;
  /** These are as the row gives them now, so a removed attempt has none. */
  readonly event_id?: string;
  readonly subject?: string | null;
  readonly kept_in?: Store;
}

/** The delivery is marked as delivered, and none of its attempts succeeded. */
export interface DeliveryFinding {
  readonly problem: 'status';
  readonly delivery_id: string;
  readonly event_id: string;
  readonly subject: string | null;
  readonly kept_in: Store;
}

/** An event stands outside its feed's positions. */
export interface PositionFinding {
  readonly problem: 'position';
  readonly detail: string;
}

export interface LogFinding {
  /** `log` is about the log's own leaves, checkpoint and notes, and `kept_checkpoint` about one that the auditor brought. */
  readonly problem: 'log' | 'kept_checkpoint';
  readonly detail: string;
}

export type Store = 'ledger' | 'archive';

/** What the audit of one feed found in order. */
export interface AuditTotals {
  /** Attempts that are as they were sealed. */
  intact: number;
  /** Attempts that were not in the log when its audit began, and so cannot be checked yet. */
  unsealed: number;
  /** Attempts that are gone, and were old enough for the purge to have destroyed them. */
  purged: number;
  /** The purge says that it has destroyed nothing from this time on. */
  purged_before: Date | null;
  /** The greatest index among them. Unlike any time that is stored beside a leaf, its index is signed. */
  last_purged: number | null;
  /** Attempts of copies that went with the tenant whose events they were, as signed notes say. */
  erased: number;
  erasures: ErasureTotal[];
}

/** What the deletion of one tenant took from its partner's history. */
export interface ErasureTotal {
  readonly tenant_sha256: string;
  readonly deleted_at: string;
  attempts: number;
}
