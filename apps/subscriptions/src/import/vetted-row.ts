import { type OAuth2Client, Refusal } from '@aviso/contracts';
import type { DestinationVetter } from '../endpoints/destination-vetter';
import { Row } from './row';
import { ImportedEndpoint } from './shapes';

interface Verdicts {
  url?: string | Refusal;
  oauth2?: OAuth2Client | Refusal;
}

/** An endpoint's row, with what the address guard says of its URLs. */
export class VettedRow extends Row<ImportedEndpoint> {
  private readonly verdicts: Verdicts = {};

  constructor(json: object) {
    super(ImportedEndpoint, json);
    if (!this.fields.id) this.addFault('id', 'is required, so that a later import finds the endpoint again');
  }

  /** This waits for DNS, so call it before a transaction starts. */
  async vet(vetter: DestinationVetter): Promise<void> {
    const { type, url, oauth2, environment = 'test' } = this.fields;
    if (url !== undefined && !this.hasFault('type'))
      this.verdicts.url = await vetter.vetUrl(type ?? 'webhook', url, environment).catch(asRefusal);
    if (oauth2) this.verdicts.oauth2 = await vetter.vetOAuth2(oauth2, environment).catch(asRefusal);
  }

  /**
   * Gives the fields with their URLs as they are stored. A refused URL is a fault only if its field is to be `written`.
   * A name that has come to lead to a private address since it was imported therefore does not stop the next import.
   */
  vetted<Fields extends object>(fields: Fields, written: readonly string[]): Fields {
    const vetted = { ...fields };
    for (const [name, verdict] of Object.entries(this.verdicts)) {
      if (!(verdict instanceof Refusal)) Reflect.set(vetted, name, verdict);
      else if (written.includes(name)) Reflect.set(vetted, name, this.addRefusal(verdict));
    }
    if (this.hasFault('type')) Reflect.deleteProperty(vetted, 'url');
    return vetted;
  }
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}
