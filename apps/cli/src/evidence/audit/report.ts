import type { Realm } from '@aviso/contracts';
import type { AttemptFinding, AuditTotals, DeliveryFinding, Finding, Log } from '@aviso/ledger-history';
import { say, sayJson, showProgress } from '../../process/terminal';

const MEANINGS: Record<(AttemptFinding | DeliveryFinding)['problem'], string> = {
  changed: 'is not as it was sealed',
  removed: 'was sealed, and is gone, though neither the purge nor an erasure took it',
  added: 'is not in the log, and Aviso did not queue it to be',
  body: "is intact, but its event's data or its context no longer gives the bytes that it sent",
  status: 'is marked as delivered, but none of its attempts succeeded',
};

/** Prints an audit as it goes, for a person or as lines of JSON, and keeps only its counts. */
export class AuditReport {
  private readonly counts = { logs: 0, intact: 0, findings: 0, unfinished: 0 };
  private hasPurged = false;
  private hasErased = false;

  constructor(private readonly isJson: boolean) {}

  found(finding: Finding, realm?: Realm): void {
    this.counts.findings++;
    const text = 'detail' in finding ? finding.detail : `${nameRow(finding)} ${MEANINGS[finding.problem]}.`;
    this.print(
      realm,
      { kind: 'finding', ...finding },
      `${finding.problem.toUpperCase().replace('_', ' ')}: ${text}`,
    );
  }

  finished(realm: Realm, log: Log | undefined, totals: AuditTotals): void {
    const { intact, unsealed, purged, purged_before, last_purged, erased, erasures } = totals;
    if (log) this.counts.logs++;
    this.counts.intact += intact;
    this.hasPurged ||= purged > 0;
    this.hasErased ||= erased > 0;
    const parts = [
      `Entries: ${log?.size ?? 0}. Intact: ${intact}.`,
      purged > 0 &&
        `Purged: ${purged}, from before ${purged_before?.toISOString()}, up to entry ${last_purged}.`,
      erased > 0 && `Erased with deleted tenants: ${erased}.`,
      unsealed > 0 && `Not sealed yet, and so not checked: ${unsealed}.`,
    ];
    const fields = { kind: 'log', entries: log?.size ?? 0, ...totals, checkpoint: log?.checkpoint ?? null };
    this.print(realm, fields, parts.filter(Boolean).join(' '));
    if (this.isJson) return;
    for (const { tenant_sha256, deleted_at, attempts } of erasures)
      this.print(
        realm,
        {},
        `Erased: ${attempts}, of the tenant with SHA-256 ${tenant_sha256}, deleted at ${deleted_at}.`,
      );
  }

  failed(realm: Realm, cause: string): void {
    this.counts.unfinished++;
    this.print(realm, { kind: 'unfinished', cause }, `NOT FINISHED: ${cause}`);
  }

  /** Gives whether the audit is clean. A clean one says what it took on trust. */
  conclude({ hasOwnKeys, keptCount }: { hasOwnKeys: boolean; keptCount: number }): boolean {
    const { logs, intact, findings, unfinished } = this.counts;
    const clean = findings === 0 && unfinished === 0;
    if (this.isJson) {
      sayJson({ kind: 'summary', clean, ...this.counts });
      return clean;
    }
    say('');
    if (findings > 0) say(`The history has been altered. Findings: ${findings}.`);
    if (unfinished > 0)
      say(`The audit is incomplete. Logs that could not be read to the end: ${unfinished}.`);
    if (!clean) return false;
    say(`Nothing was altered. Logs: ${logs}. Attempts that are as they were sealed: ${intact}.`);
    if (this.hasPurged)
      say(
        'What is counted as purged was not checked. A checkpoint from the time given should cover all of it.',
      );
    if (this.hasErased)
      say('For each deleted tenant above, the audit log should have a tenant.erased of about that time.');
    if (keptCount > 0) say(`Kept checkpoints that their logs extend: ${keptCount}.`);
    else
      say(
        'Whoever holds the signing key could have rewritten a whole log. To rule that out, give --checkpoint.',
      );
    if (!hasOwnKeys)
      say("The signatures were checked with the database's own keys. To use yours, give --public-key.");
    return true;
  }

  private print(realm: Realm | undefined, fields: object, text: string): void {
    showProgress('');
    if (this.isJson) sayJson({ tenant_id: realm?.tenantId, environment: realm?.environment, ...fields });
    else say(realm ? `${realm.tenantId} (${realm.environment})  ${text}` : text);
  }
}

function nameRow(finding: AttemptFinding | DeliveryFinding): string {
  const { delivery_id, event_id, subject, kept_in } = finding;
  const particulars = [
    'index' in finding && `entry ${finding.index}`,
    event_id && `event ${event_id}`,
    subject && `document ${JSON.stringify(subject)}`,
    kept_in === 'archive' && 'in the archive',
  ];
  const row = 'number' in finding ? `Attempt ${finding.number} of ${delivery_id}` : `Delivery ${delivery_id}`;
  return `${row} (${particulars.filter(Boolean).join(', ')})`;
}
