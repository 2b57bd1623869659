import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { type Environment, ENVIRONMENTS, textRule } from '@aviso/contracts';
import { ID_KINDS } from '@aviso/ledger-history';
import { Answers, Field } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { type Match, Search } from './search';

class SearchQuery {
  @Field(textRule(1024), { description: 'An id, as it was pasted. A UUID may be in either case.' })
  q!: string;
}

class MatchView implements Match {
  @ApiProperty({ type: String, enum: ID_KINDS, description: 'Pass over a kind that you do not know.' })
  kind!: Match['kind'];
  @ApiProperty({ description: 'As it is stored.' }) id!: string;
  @ApiProperty() tenant_id!: string;
  @ApiProperty({ type: String, enum: ENVIRONMENTS }) environment!: Environment;
}

class MatchList {
  @ApiProperty({ type: [MatchView], description: 'The closest first.' }) data!: MatchView[];
}

@ApiTags('Deliveries')
@Controller('v1/search')
export class SearchController {
  constructor(private readonly search: Search) {}

  @Get()
  @Requires('tenant')
  @Answers(200, 'Find the document, event or delivery that has an id', MatchList)
  find(@CurrentActor() actor: Actor, @Query() query: SearchQuery): Promise<MatchList> {
    return this.search.find(actor, query.q);
  }
}
