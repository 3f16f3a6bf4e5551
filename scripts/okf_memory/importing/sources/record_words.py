"""The words of decision records, as regular expressions that ignore case.

The languages are English, German, Dutch, French, Spanish, Portuguese, Italian, Polish, Russian,
Japanese, Chinese and Korean. Accents count: "remplacé" is retired, and "remplace" is its successor.
"""

STATUS_LABEL = (
    r"(?:(?:adr|decision|current)[ _-])?(?:status|state)|statut|[ée]tat|estado|estatus|situação"
    r"|stato|статус|состояние|ステータス|状態|状况|状況|状态|狀態|상태"
)
DECISION_HEADING = (
    r"decisions?(?: outcome)?|entscheidung|besluit|beslissing|décision|decisión|decisão|decisione"
    r"|decyzja|решение|決定(?:事項|内容)?|决策|决定|決策|결정(?: ?사항)?"
)
# How the headings start that follow a record's own details.
DISCUSSION_HEADING = (
    r"conte[xs]t|kontek?[sx]t|background|problem|(?:considered )?(?:option|alternativ)|контекст"
    r"|背景|コンテキスト|文脈|上下文|맥락|배경"
)
LINKS_HEADING = r"links|related(?: \w+)?|references|more information"

IN_FORCE = (
    r"(?:accepted|approved|adopted|active|agreed|decided|implemented|final|done|completed?|amended"
    r"|in (?:force|effect|use)|current|reinstated|akzeptiert|angenommen|beschlossen|entschieden"
    r"|umgesetzt|aktiv|geaccepteerd|aangenomen|acceptée?|adoptée?|validée?|approuvée?|aceptad[oa]"
    r"|apro[bv]ad[oa]|aceit[oa]|implementad[oa]|vigente|accettat[oa]|approvat[oa]|zaakceptowan\w"
    r"|przyjęt\w|принят\w?|утвержд[её]н\w?)\b"
    r"|採用|採択|承認(?!待)|受理|決定|確定|有効"
    r"|已?(?:接受|采纳|採納|批准|通过|实施)|승인(?! ?대기)|채택|수락|확정"
)
UNDECIDED = (
    r"(?:proposed|proposal|pending|draft|on hold|open|(?:in |under )?(?:review|discussion)|wip|rfc"
    r"|not yet (?:accepted|approved|adopted|decided)|not decided|undecided|awaiting|noch nicht"
    r"|not (?:accepted|approved|adopted)(?=.*\b(?:yet|pending|awaiting)\b)"
    r"|in progress|deferred|postponed|tbd|vorgeschlagen|vorschlag|entwurf|offen|voorgesteld"
    r"|proposée?|brouillon|propuest[oa]|borrador|pendiente|propost[oa]|rascunho|bozza"
    r"|proponowan\w|предложен\w?|черновик)\b"
    r"|提案|検討中|保留|下書き|ドラフト|承認待|未承認|草案|草稿|已?提[议議]|待定"
    r"|제안|초안|검토|보류|승인 ?대기"
)
SUPERSEDED = (
    # "Ersetzt ADR 3" and "vervangen" with no "door" may speak of the older record.
    r"(?:super[sc]ede?d|replaced|obsoleted"
    r"|ersetzt(?![\s:*]*(?:adr|\d|\[|d(?:ie|as|en)\b))|abgelöst|überholt"
    r"|vervangen|remplacée?|re?emplazad[oa]|s[uo]b?stitu[ií][dt][oa]|superad[oa]|zastąpion\w"
    r"|замен[её]н\w?)(?![^\W_])"
    r"|已?被.{0,200}?(?:取代|替代|替换)|已(?:取代|替代)$|置き?換え?(?:済|られ|$)|대체(?:됨|$)"
    r"|(?:adr|\[|\d)[^。を]{0,200}?(?:により|によって|に|で) ?置き?換"
)
# The words between "superseded" and the successor's name.
BY = r"by|with|durch|von|door|par|por|pel[oa]|da|dall?|przez|на"
# What stands for an empty field, as in "Superseded by: none".
NOTHING = (
    r"(?:none|n/?a|no|not|nothing|nil|null|false|tb[ad]|pending|keine?|geen|aucune?|ningun[oa]"
    r"|nenhuma?|nessun[oa]|brak|нет)\b(?!-)|[-–—~]+\s*(?:$|[(·•|,;.])"
)
# A proposal that never came into force.
REJECTED = (
    r"(?:rejected|declined|abgelehnt|verworfen|afgewezen|rejetée?|rechazad[oa]|rejeitad[oa]"
    r"|rifiutat[oa]|odrzucon\w|отклон[её]н\w?"
    r"|(?:not|never) (?:accepted|approved|adopted)(?!.*\b(?:yet|pending|awaiting)\b)"
    r"|nicht (?:akzeptiert|angenommen)|niet (?:geaccepteerd|aangenomen)|non acceptée?"
    r"|no aceptad[oa]|não aceit[oa]|non accettat[oa]|не принят\w?)\b"
)
RETIRED = (
    rf"{REJECTED}|(?:deprecated|obsoleted?|withdrawn|abandoned|retired|reverted|revoked|cancell?ed"
    r"|no longer (?:valid|active|applicable|applies|in (?:force|effect|use))"
    r"|veraltet|zurückgezogen|verouderd|obsolète|dépréciée?|abandonnée?|obsolet[oa]"
    r"|depreca[dt][oa]|descartad[oa]|depreciad[oa]|descontinuad[oa]|wycofan\w"
    r"|устарел\w?|отмен[её]н\w?)\b"
    r"|(?:廃止|却下|非推奨|棄却|撤回|不採用|已?(?:废弃|廢棄|弃用|棄用|废止|拒绝|否决)|폐기|거부|기각|철회)"
    r"(?! ?(?:予定|候補|しない|예정))"
)
# The words before an older record's name.
SUPERSEDES = (
    r"super[sc]edes|replaces|ersetzt(?! durch)|vervangt|remplace|reemplaza a|sustituye a|substitui"
    r"|sostituisce|zastępuje|заменяет"
)

# These say that only some of the decision is retired. "Partial indexes" does not.
IN_PART = (
    r"\b(?:part(?:ly|ially|iell|zialmente|ial\b(?! \w))|parcialmente|(?:in|en|em) part(?:e|ie)?\b"
    r"|teilweise|gedeeltelijk|częściowo|частично|в части)|一部|部分|일부|부분"
)
# Straight after "superseded by 7", these may say so too: "for the mobile app", "for speed".
MAYBE_IN_PART = (
    r"\b(?:for|only|regarding|as to|with respect|where|when|if|once|until|für|pour|para)\b"
    r"|(?:\d|link) (?:in|on|within) (?!full|favou?r)[^\W\d]"
)
EXCEPT = r"\b(?:except\w*|apart from|other than|save for|außer|sauf|excepto|salvo|exceto|кроме)\b"
# Anywhere after the words that retire a decision, these may say that some of it stands.
MAY_STAND = (
    rf"{EXCEPT}|§|\b(?:the rest|remainder|otherwise|still|remains?|stands?|unchanged|unaffected"
    r"|continues? to|(?<!longer )in force|sections?|clauses?|portions?|(?<!as )parts?|parcial"
    r"|(?:point|item|rule|(?<!by )decision)s? \d\w?|proposed|planned|pending|once|if|unless"
    r"|weiterhin|nur|uniquement|seulement|s[oó]lo|apenas|только)\b"
    r"|\bonly\s*(?:$|[).,;])|[(,;:.—–]\s*(?:but|only|for|regarding|as to|with respect)\b"
)
# Why a retired record is kept, which spares none of it: "Remains for historical reference only."
KEPT_AS_HISTORY = (
    r"\b(?:kept|retained|preserved|remains?|left)(?: \w+){0,2} (?:for|as)(?: an?| the)? "
    r"(?:histor\w+|reference|record|context|posterity)(?: \w+){0,2}"
)
