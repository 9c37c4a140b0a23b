export type Needless = 'small_talk' | 'command' | 'declined';

const DECLINED =
  /\b(?:without|ignore|skip|(?:do not|don't|dont) use) (?:(?:any|your|my|the|using|stored|saved) )*(?:memories|memory(?=\s*(?:$|[,.;:!?)\n]|(?:and|or|for|this|here|please)\b)))|(?:不要?|别|无需)(?:使用|用|参考)记忆|忽略记忆/;

/** `/review 12`, but not `/src/app.ts is broken`. */
const COMMAND = /^\/[\w:-]+(?:\s|$)/;

const SMALL_TALK =
  "y n yes yeah yep no nope ok okay sure fine right thank thanks thx you very so much a lot please hi hello hey bye good great nice cool perfect morning job lgtm looks sounds works worked done go ahead on continue proceed stop do it that that's again";

/** With every mark that is no letter. */
const CHINESE_SMALL_TALK = /好的?|是的?|对|嗯|行|可以|谢谢|多谢|你好|继续|[吧了啊]|[^\u00c0-\u1fff\u3040-\ud7af]/g;

const isSmallTalk = (words: string): boolean =>
  (words.match(/[a-z0-9]+(?:'s)?/g) ?? []).every((word) => SMALL_TALK.split(' ').includes(word)) &&
  words.replace(CHINESE_SMALL_TALK, '') === '';

const CHANGE =
  /\b(?:add|fix|implement|refactor|rename|remove|delete|update|upgrade|bump|change|create|write|rewrite|migrate|port|replace|extract|move|optimi[sz]e|patch|repair|debug|convert|modify|edit|make|support|handle|resolve|simplify|split|speed up|clean up)\b|修复|修改|实现|添加|增加|新增|重构|删除|更新|升级|优化|编写|改成|迁移/;

const ASKS =
  /^(?:what|why|how|when|where|which|who|is|are|does|did|do (?:we|i|you)|should|explain|describe|summari[sz]e|tell|show|list|review)\b|^(?:can|could|would) you (?:please )?(?:explain|describe|tell|show)\b|^(?:请?解释|为什么|什么|怎么|如何)/;

const NOT_CODE =
  /\b(?:(?:do not|don't|without) (?:chang|edit|modify)\w* (?:anything|any \w+|(?:the )?code)|(?:write|create|make) (?:me )?(?:an? |the )?(?:\w+ )?(?:poem|e-?mail|letter|story|essay|summary|plan|post|commit message)|make sense)\b/;

const spoken = (request: string): string => request.trim().toLowerCase().replaceAll('’', "'");

/** Why a request is better left alone, if it is. */
export function needlessFor(request: string): Needless | null {
  const words = spoken(request);
  if (COMMAND.test(words)) return 'command';
  if (/memor|记忆/.test(words) && DECLINED.test(words)) return 'declined';
  return words.length < 80 && isSmallTalk(words) ? 'small_talk' : null;
}

export function changesCode(request: string): boolean {
  const words = spoken(request);
  const sentences = words.split(/[.?!]\s+|[\n。\uff1f]/);
  return !NOT_CODE.test(words) && sentences.some((sentence) => CHANGE.test(sentence) && !ASKS.test(sentence));
}
