import { say, sayJson, sayTable } from '../../process/terminal';
import type { EvidenceFault, FaultCause, Words } from '../words/words';
import type { SignedLog } from './checkpoint-judge';
import type { ProvedAttempt, ReceiptTotals } from './examiner';

export interface Conclusion {
  /** Undefined if the file is not verified. */
  readonly log: SignedLog | undefined;
  readonly totals: ReceiptTotals;
  readonly keptSizes: readonly number[];
}

/** Is told of each attempt and each fault as it is found, so that none of them has to be held. */
export interface VerifyReport {
  attempt(attempt: ProvedAttempt): void;
  fault(fault: EvidenceFault): void;
  conclude(conclusion: Conclusion): void;
}

const SHOWN_FAULTS = 20;
const SHOWN_CHARACTERS = 200;

/** Prints the attempts as they come. The faults wait for the verdict, at the end, where a reader looks. */
export class PlainReport implements VerifyReport {
  private readonly faults: string[] = [];
  private unshownFaults = 0;

  constructor(private readonly words: Words) {}

  attempt({ index, entry, body }: ProvedAttempt): void {
    const { words } = this;
    const { labels } = words;
    const { subject, url, remote_address, status_code, error, response_excerpt } = entry;
    const location = entry.response_headers?.location;
    const result = [
      entry.succeeded ? words.succeeded : words.failed,
      status_code && words.status(status_code),
      error,
    ];
    const rows = [
      [labels.document, subject && quoted(subject)],
      [labels.taxpayer, entry.origin_tenant_id],
      [labels.event, `${entry.type} (${entry.event_id})`],
      [labels.started, entry.started_at],
      [labels.destination, `${url ?? words.notRecorded}${remote_address ? ` (${remote_address})` : ''}`],
      [
        labels.body,
        body ? words.bodyProved(body.length) : entry.body_sha256 ? words.bodyAbsent : words.notRecorded,
      ],
      [labels.result, result.filter(Boolean).join(', ')],
      [labels.location, location && quoted(location)],
      [labels.answer, response_excerpt && quoted(response_excerpt, SHOWN_CHARACTERS)],
    ];
    say(words.attempt(index, entry));
    sayTable(rows.filter(([, value]) => value).map((row) => ['', ...row]));
    say('');
  }

  fault(fault: EvidenceFault): void {
    if (this.faults.length < SHOWN_FAULTS) this.faults.push(describeFault(fault, this.words));
    else this.unshownFaults++;
  }

  conclude({ log, totals, keptSizes }: Conclusion): void {
    const { words, unshownFaults } = this;
    const { sound, covered, withoutBody, unsealed } = totals;
    if (!log) {
      sayList(words.notVerified, [...this.faults, unshownFaults > 0 && words.moreFaults(unshownFaults)]);
      if (sound > 0) say(words.soundAlone(sound));
      return;
    }
    const hasKept = keptSizes.length > 0;
    sayList(words.verified, [
      words.signed(log.origin, log.size, log.keys.join(', ')),
      sound > 0 && words.recorded(sound),
      ...keptSizes.map((size) => (size > log.size ? words.precedesKept(size) : words.extendsKept(size))),
      covered > 0 && words.unchangedSinceKept(covered),
    ]);
    sayList(words.doesNotProve, [
      !hasKept && words.noKept,
      hasKept && covered < sound && words.sealedAfterKept(sound - covered, Math.max(...keptSizes)),
      withoutBody > 0 && words.withoutBody(withoutBody),
      ...(sound > 0 ? words.limits : []),
    ]);
    if (unsealed > 0) say(words.unsealed(unsealed));
  }
}

/** Prints JSON Lines, of which the last is the verdict. */
export class JsonReport implements VerifyReport {
  constructor(private readonly words: Words) {}

  attempt({ index, entry, body }: ProvedAttempt): void {
    sayJson({ kind: 'attempt', index, has_body: body !== null, entry });
  }

  fault(fault: EvidenceFault): void {
    sayJson({ kind: 'fault', ...fault, message: describeFault(fault, this.words) });
  }

  conclude({ log, totals: { withoutBody, ...totals } }: Conclusion): void {
    sayJson({ kind: 'verdict', verified: log !== undefined, ...log, ...totals, without_body: withoutBody });
  }
}

function describeFault<Cause extends FaultCause>(fault: EvidenceFault<Cause>, words: Words): string {
  const { cause, line, kept } = fault;
  const place = line === undefined ? (kept === undefined ? '' : words.atKept(kept)) : words.atLine(line);
  return `${place && `${place}: `}${words.faults[cause](fault)}`;
}

/** In quotes, a receiver's or a publisher's text cannot pass for the command's own words. */
function quoted(text: string, longest = Infinity): string {
  return `${JSON.stringify(text.slice(0, longest))}${text.length > longest ? '…' : ''}`;
}

function sayList(title: string, items: readonly (string | false)[]): void {
  const lines = items.filter((item) => item !== false);
  if (lines.length > 0) say(title);
  for (const line of lines) say(`  - ${line}`);
}
