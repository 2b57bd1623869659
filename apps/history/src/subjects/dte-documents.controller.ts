import { type Actor, Costly, CurrentActor, GivesPayloads, Requires } from '@aviso/access';
import { LIMITS, type Rule, textRule } from '@aviso/contracts';
import type { SubjectFilter } from '@aviso/ledger-history';
import { RawJson } from '@aviso/raw-json';
import {
  Answers,
  Dialect,
  IgnoresUnknownFields,
  OptionalField,
  queryTimeMs,
  queryTimeRule,
  readCursor,
} from '@aviso/rest';
import { Controller, Get, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Subjects } from './subjects';

const PATH = '/api/v1/dte/documentos';
const PAGE_SIZE = 1_000;
const CURSOR = /^-?\d{1,15}:[^\0]+$/;
const DATE = /^\d{4}-\d\d-\d\d$/;

/** A bare date means midnight in El Salvador, which is at -06:00 all year. */
const asTime = (desde: string): string =>
  DATE.test(desde.trim()) ? `${desde.trim()}T00:00:00-06:00` : desde;

const desdeRule: Rule = (value) => {
  const fault = queryTimeRule(typeof value === 'string' ? asTime(value) : value);
  return fault && `${fault}, or be a date such as 2026-10-12`;
};

@IgnoresUnknownFields()
class DocumentosQuery {
  @OptionalField(textRule(LIMITS.estadoLength), { example: 'SELLADO', description: 'In any letter case.' })
  estado?: string;

  @OptionalField(desdeRule, {
    example: '2026-10-12',
    description: 'A day in El Salvador, or an RFC 3339 time.',
  })
  desde?: string;

  @OptionalField(textRule(2048), { description: 'As in the `Link` header of the page before.' })
  cursor?: string;
}

@Dialect('dte')
@Controller(PATH)
export class DteDocumentsController {
  constructor(private readonly subjects: Subjects) {}

  @Get()
  @Requires('events:read')
  @GivesPayloads<RawJson[]>(({ length: count }, { estado, desde, cursor }) =>
    count > 0 ? { action: 'subject.read', details: { count, estado, desde, cursor } } : undefined,
  )
  @Costly()
  @Answers(200, "List documents' latest data, oldest first", {
    schema: {
      type: 'array',
      items: { type: 'object' },
      example: [{ codigoGeneracion: '7C1D5E0A', estado: 'SELLADO' }],
    },
    headers: { Link: { description: 'The next page, if there is one.', schema: { type: 'string' } } },
  })
  async list(
    @CurrentActor() actor: Actor,
    @Query() query: DocumentosQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RawJson[]> {
    const estado = query.estado?.trim();
    const { data, next_cursor: cursor } = await this.subjects.byTime(
      actor,
      { estado, after: startOf(query) },
      PAGE_SIZE,
    );
    if (cursor)
      reply.header(
        'Link',
        `<${PATH}?${new URLSearchParams({ ...(estado && { estado }), cursor })}>; rel="next"`,
      );
    return data.map((state) => new RawJson(state.data));
  }
}

/** Where the list starts. Every subject sorts after the empty string, so those at exactly `desde` are included. */
function startOf(query: DocumentosQuery): SubjectFilter['after'] {
  const cursor = readCursor(query, CURSOR);
  if (!cursor) return { occurredAtMs: queryTimeMs(query.desde && asTime(query.desde)), key: '' };
  return { occurredAtMs: parseInt(cursor), key: cursor.slice(cursor.indexOf(':') + 1) };
}
