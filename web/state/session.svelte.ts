import type { Session } from '../../server/contract/schemas/library.ts';
import { apiUrl, get } from './api.ts';

class CurrentSession {
  private value = $state.raw<Session>();

  /** Controls that change anything are shown only once it is known that they will work. */
  get isOwner(): boolean {
    return this.value?.role === 'owner';
  }

  async refresh(): Promise<Session> {
    return (this.value = await get<Session>(apiUrl('session')));
  }
}

export const session = new CurrentSession();
