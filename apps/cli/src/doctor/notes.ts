import type { Ailment } from './check';

/** Something that works, but costs more than it need. A note fails no check. */
export type DoctorNote = Ailment;

const BEST_NODE = 24;

export function nodeNotes(version: string): DoctorNote[] {
  if (parseInt(version) >= BEST_NODE) return [];
  return [
    {
      code: 'old_node',
      message:
        `This command runs on Node ${version}. On Node 20 a TLS handshake takes about three times the CPU that it takes on Node ${BEST_NODE}, ` +
        'and a dispatcher whose receivers close their connections delivers about half as much.',
      remedy: `If the services run on it too, move them to Node ${BEST_NODE}, which the image has.`,
    },
  ];
}

export const UNCOMPRESSED_NOTE: DoctorNote = {
  code: 'payloads_uncompressed',
  message:
    'An earlier release has run on this database, and AVISO_COMPRESS_PAYLOADS is not set here. ' +
    'A fan-out without it stores invoices in the earlier format, which takes about a third more disk.',
  remedy:
    'Once no earlier release runs, and you will not go back to one, keep AVISO_COMPRESS_PAYLOADS=true among the variables. With false, this note ends too.',
};
