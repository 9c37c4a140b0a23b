export {
  type AutodriveRequest,
  type AutodriveStatus,
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from './autodrive.ts';
export {
  type AddFeatureRequest,
  addFeature,
  amendFeature,
  type ChangeMove,
  type CheckpointOutcome,
  type CheckpointRequest,
  checkpointFeature,
  type FeatureAmendment,
  type FeatureOutcome,
  featureContract,
  listChangeUnits,
  moveChangeUnit,
  proposeChangeUnit,
  type TransitionRequest,
  transitionFeature,
} from './features.ts';
export { approveCampaign, type CampaignRequest, initCampaign } from './init.ts';
export { landWork as mergeWork, mergeCampaign } from './merge.ts';
export { type CampaignArchive, type ResetRequest, resetCampaign } from './reset.ts';
export { type CampaignOutcome, type CampaignRunRequest, runCampaign } from './run.ts';
export {
  type CampaignReport,
  inspectCampaign,
  listCampaigns,
  type NextFeature,
  nextFeature,
  summarizeCampaign,
} from './status.ts';
export { type CampaignValidation, validateCampaign } from './validate.ts';
