export {
  installHooks,
  installPlugin,
  type PluginReport,
  type PluginRequest,
  uninstallHooks,
  uninstallPlugin,
} from './plugin/install.ts';
export { type SessionContext, sessionContext } from './session-context.ts';
export {
  auditTraces,
  type Drained,
  drainSpool,
  exportTraces,
  listTraces,
  type PrunedTraces,
  type PruneTracesRequest,
  pruneTraces,
  showTrace,
  summarizeTraces,
  type TraceAudit,
  type TraceExport,
  type TraceFilter,
  type TracePage,
  traceEvents,
} from './traces/read.ts';
