import type { RequestFacts, Placeholders } from '../placeholders';
import { writeChatBody } from './chat-body';
import { EventValues } from './event-values';
import { writeJsonBody } from './json-body';

/** The body of an endpoint that has a template or a chat. It never throws: all refusing is done when they are saved. */
export function writeTemplate(attempt: RequestFacts, placeholders: Placeholders): Buffer {
  const { chat, template = null } = attempt;
  const values = new EventValues(attempt, placeholders);
  const text = typeof template === 'string' ? template : undefined;
  return Buffer.from(chat ? writeChatBody(chat, text, values) : writeJsonBody(template, values));
}
