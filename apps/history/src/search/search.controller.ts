import { type Actor, CurrentActorIfAny, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Search } from './search';
import { MatchList, SearchQuery } from './shapes';
import { StaffSearch } from './staff-search';

@ApiTags('Deliveries')
@Controller('v1/search')
export class SearchController {
  constructor(
    private readonly inTenant: Search,
    private readonly acrossTenants: StaffSearch,
  ) {}

  @Get()
  @Requires('tenant')
  @Answers(
    200,
    'Find the document, event or delivery that has an id. Staff who name no tenant search them all',
    MatchList,
  )
  find(@CurrentActorIfAny() actor: Actor | undefined, @Query() { q }: SearchQuery): Promise<MatchList> {
    return actor ? this.inTenant.find(actor, q) : this.acrossTenants.find(q);
  }
}
