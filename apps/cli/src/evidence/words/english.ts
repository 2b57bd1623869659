import type { Words } from './words';

const count = (number: number, one: string, many = `${one}s`): string =>
  `${number} ${number === 1 ? one : many}`;
const entries = (number: number): string => count(number, 'entry', 'entries');

export const ENGLISH: Words = {
  problems: {
    not_utf8: (file) =>
      `${file} is not text in UTF-8. If it is compressed, unpack it. If Windows saved it as "Unicode" (UTF-16), save it again as UTF-8.`,
    too_large: (file) => `${file} is too large, or has too long a line, to be what was asked for.`,
    reformatted: (file) =>
      `${file} looks like an evidence file whose lines were wrapped, indented, reordered or added to. Use the file as it was exported, and send it as an attachment.`,
    newer_format: (file) =>
      `${file} is in a format that this version of Aviso does not know. Use a newer one.`,
    not_evidence: (file) => `${file} is neither an evidence file nor a checkpoint.`,
    no_checkpoint: (file) => `${file} holds no checkpoint. \`aviso evidence checkpoint\` saves one.`,
    damaged_checkpoint: (file) =>
      `A checkpoint in ${file} is incomplete. It needs four lines: the log's name, its size, its hash and the signature.`,
    no_key: (file) =>
      `${file} holds no public key. One has the form name+1a2b3c4d+…, as \`aviso evidence keys\` prints it.`,
    damaged_key: (file) =>
      `A public key in ${file} is incomplete or miscopied. Copy it again, with its name.`,
    key_in_evidence: (file) =>
      `${file} is an evidence file, which cannot vouch for itself. Get the public key from the operator.`,
    no_proof_list: (file) => `${file} is not an answer of GET /v1/evidence/consistency.`,
  },
  faults: {
    unreadable_line: () => 'This line was altered or damaged, and cannot be read.',
    bad_signature: () => 'The checkpoint was altered: its signature does not fit what it says.',
    unknown_key: ({ key }) =>
      `The checkpoint is signed by the key ${key}, which you did not give. It is of another installation, or forged, or the operator has changed keys and you need all of them.`,
    other_log: ({ origin, expected }) => `The checkpoint is of the log ${origin}, and not of ${expected}.`,
    entry_altered: ({ index, delivery_id }) =>
      `The record of this attempt${delivery_id ? ` (${delivery_id})` : ''} is not what the log sealed as entry ${index}. The record, or its proof, was altered.`,
    unknown_entry: ({ index }) =>
      `Entry ${index} is in the log, but in a form that this version of Aviso does not know. Use a newer one.`,
    body_altered: ({ index }) =>
      `The message given for entry ${index} is not the one whose hash the log sealed.`,
    out_of_scope: ({ index, scope }) => `The file says that it is about ${scope}, but entry ${index} is not.`,
    repeated: ({ index }) => `Entry ${index} is in the file more than once.`,
    miscounted: ({ said, found }) =>
      `The file was written with ${count(said, 'receipt')}, and now has ${found}.`,
    altered_at_export: ({ attempts }) =>
      `When the file was written, Aviso itself found ${count(attempts, 'attempt')} changed or removed in its database.`,
    after_end: () => 'Something was added after the end of the file.',
    cut_short: () => 'The file is cut short: its last line is missing.',
    empty: () => 'The file holds no receipt and no checkpoint, so it proves nothing.',
    forked: ({ size }) =>
      `The operator has signed two different logs of ${entries(size)}. The log was rewritten, or restored from a backup.`,
    not_extended: ({ from, to }) =>
      `The proof that the log of ${entries(to)} extends that of ${from} fails. The log was rewritten or restored from a backup, or the proof was altered.`,
    no_consistency_proof: ({ from, to }) =>
      `Nothing here proves that the log of ${entries(to)} extends that of ${from}. Ask for a new export that is made with your checkpoint (--checkpoint).`,
  },
  atLine: (line) => `Line ${line}`,
  atKept: (size) => `Your checkpoint of ${entries(size)}`,

  attempt: (index, { number, delivery_id }) =>
    `Entry ${index}: attempt ${number} of the delivery ${delivery_id}`,
  labels: {
    document: 'Document',
    taxpayer: 'Taxpayer',
    event: 'Event',
    started: 'Started',
    destination: 'Destination',
    result: 'Result',
    location: 'Location',
    answer: 'Answer',
    body: 'Message',
  },
  notRecorded: 'not recorded',
  succeeded: 'delivered',
  failed: 'failed',
  status: (code) => `status ${code}`,
  bodyProved: (bytes) => `${count(bytes, 'byte')}, exactly as recorded`,
  bodyAbsent: 'not in this file',

  notVerified: 'NOT VERIFIED. Do not rely on this file.',
  moreFaults: (more) => `And ${more} more. --json lists them all.`,
  soundAlone: (receipts) => `Receipts that hold when taken alone: ${receipts}.`,

  verified: 'VERIFIED. This file proves that:',
  signed: (origin, size, keys) =>
    `The holder of the key ${keys} signed the log ${origin}, at ${entries(size)}.`,
  recorded: (attempts) =>
    `That log records the ${attempts === 1 ? 'attempt' : `${attempts} attempts`} above, exactly as shown.`,
  withoutBody: (attempts) =>
    `what was sent in ${count(attempts, 'attempt')}, whose message is not in this file.`,
  extendsKept: (size) =>
    `The log extends your checkpoint of ${entries(size)}: none of them was changed or removed.`,
  precedesKept: (size) => `Your checkpoint of ${entries(size)} is the later one, and extends this log.`,
  unchangedSinceKept: (attempts) =>
    `The record of ${count(attempts, 'attempt')} existed when you got your checkpoint, and has not changed since.`,
  sealedAfterKept: (attempts, firstIndex) =>
    `since when the record of ${count(attempts, 'attempt')} has existed. Your checkpoint covers only the entries below ${firstIndex}.`,
  unsealed: (attempts) => `The file says that it leaves out ${count(attempts, 'attempt')} not yet sealed.`,

  doesNotProve: 'It does not prove:',
  noKept:
    'since when the log has existed. The operator holds the key, and could have written it anew. A checkpoint that you kept rules that out (--checkpoint).',
  limits: [
    "that the receiver agrees. This is the operator's record, and not the receiver's signature.",
    "that the times are right. They are of the operator's clock.",
    'that there were no other attempts. A file cannot show what was left out of it.',
  ],
};
