export interface ProviderChoice {
  profiles?: string[];
  providers?: string[];
  clrevents?: string;
  clreventlevel?: string;
  allocations?: boolean;
}
