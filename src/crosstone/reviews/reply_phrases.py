"""How owners and guests speak: the phrases by which `replies` tells them apart.

Patterns are matched in any letter case, on cleaned text.
"""

_OWNER = (
    "(?:(?:business|property|hotel|shop|store|general) )?"
    "(?:owner|management|manager|developer|host|seller|vendor|merchant)"
    "|business|company|hotel|property|restaurant|shop|store|brand|manufacturer|official|admin"
)
_REPLY = (
    "response|reply|answer|r[eé]ponse|antwort|respuesta|resposta|risposta|reactie|antwoord"
    "|odpowiedź|ответ|svar|tanggapan|balasan|respons"
)
_FOREIGN_OWNER = (
    "propr?i[eé]t(?:aire|[aá]rio)|[ée]tablissement|direction|développeur|vendeur|h[oô]tel|hôte"
    "|inhabers?|eigentümers?|entwicklers?|unterkunft|hotels|managements?|verkäufers?|gastgebers?"
    "|establecimiento|alojamiento|desarrollador|vendedor|dirección|anfitrión|desenvolvedor"
    "|struttura|direzione|sviluppatore|venditore|eigenaar|accommodatie|ontwikkelaar|właściciela"
    "|владельца|разработчика|отеля|продавца|ägaren|ejeren|eieren|pemilik|penjual"
)
_OF = "(?:(?:from|by|of|the|du|de|la|des|der|vom|von|del|dell[ao]|dal|do|da|van|från|fra|dari) |l')"

_REPLIED = "replied|responded|hat geantwortet|antwortete|a répondu|respondió|ha respondido"
_FROM = "(?:from|by|von|de|van|di|da)"
_PROPER = (
    r"(?-i:(?:[A-Z]|Mrs?|Ms|Dr|St|Co|Inc|Ltd)\.|[a-z]{0,5}[A-ZÀ-Ý][\w'&-]{0,30}+(?:\.[a-z]{2,3}\b)?"
    r"|[\w-]{2,30}+\.[a-z]{2,3}\b)"
)
_LINK = "(?:&|-|and|at|of|the|by|de|du|la|del|en|à|am|im|bei|van|von|der|owner|manager)"
# A business or a person, with any role: "Jane D., Manager at The Grand".
_SENDER = rf"{_PROPER}(?:,? (?:{_LINK} ){{0,3}}{_PROPER}){{0,11}}?(?:,? \(?(?:{_OWNER})\)?)?"

#: When a reply was posted.
DATE = (
    r"(?:[ ,(\n-]{0,4}(?:(?:responded|respondido|beantwortet|répondu) )?(?:(?:on|am|le|el) )?"
    r"(?:(?:an?|\d+) \w+ ago|(?:vor|il y a|hace) (?:\d+|eine[mr]|un[ea]?) \w+|\d[\d./-]{5,9}"
    r"|\w{3,9}\.? \d\d?,? \d{4}|\d\d?\.? (?:de )?\w{3,9}\.? (?:de )?\d{4})\)?)"
)
#: Every heading holds one of these, in lower case.
HEADING_STEMS = r"respon|repl|answer|répondu|回|返信|コメント|답|댓|" + _REPLY
#: The heading that a site puts above a reply.
HEADING = (
    rf"(?:{_REPLY}) {_OF}{{0,2}}(?:{_OWNER}|{_FOREIGN_OWNER})"
    rf"|(?:the )?(?:{_OWNER})(?:'s|s')? (?:response|reply|answer)"
    rf"|(?:{_OWNER}) (?:{_REPLIED})"
)
#: A heading with the owner's own name, as in "Reply from Acme Ltd".
NAMED_HEADING = rf"(?:(?:{_OWNER}) )?(?:{_REPLY}) {_FROM} (?:the )?{_SENDER}(?= ?:|\n|{DATE})"
#: A heading that could as well be a line of the guest's story, as in "Acme Ltd replied".
NARRATED_HEADING = (
    rf"(?!(?:i|we|he|she|they|er|sie|il|elle|on|me) )(?:the (?:{_OWNER})|{_SENDER}),? "
    rf"(?:has )?(?:{_REPLIED})(?= ?:|\n|{DATE})"
)
#: A heading only if an owner's phrases follow it.
LOOSE_HEADING = (
    rf"(?:{_REPLY}) {_FROM} (?-i:[A-Z])[^\n:!?]{{1,60}}?(?=:|\n)"
    r"|(?-i:[A-Z])[^\n:.!?]{1,80} (?:responded|replied) to this review"
    rf"|(?:response|reply)(?=:)|the (?:{_OWNER}) (?:{_REPLIED})"
)
UNSPACED_HEADING = (
    "(?:商家|酒店|店家|卖家|掌柜|房东|业主|開發者|开发者|商户)的?(?:回复|回覆|回應)"
    "|(?:オーナー|施設|ホテル|宿|お店|ショップ|デベロッパー?)からの(?:返信|回答|コメント)"
    "|사장님 ?(?:답글|댓글|답변)"
)
#: What follows "Management response:" when a guest is the one who reports it.
REPORTED = (
    r"""["']|(?:none|nothing|nil|zero|silence|non-?existent|n/a|no (?:reply|response|answer|one)"""
    r"|they|he|she|poor|terrible|awful|rude|slow|useless|excellent|aucune|keine|ninguna|nessuna)\b"
)
#: How a guest leads up to an answer that they go on to report.
ASKED = (
    r"\b(?:asked|complained|e-?mailed|wrote|written|called|phoned|rang|contacted|messaged|told"
    r"|reported|requested|beschwert|gefragt|fragte|schrieb|geschrieben|réclamé|demandé|écrit"
    r"|appelé|quejé|pedí|pregunté|escribí|llamé)\b[^.!?\n]*\W*$"
)

#: A greeting, up to the name.
GREETING = (
    "dear(?:est)?|hi(?: there)?|hello|hey|greetings|good (?:morning|afternoon|evening|day)|aloha"
    "|ch[eè]re?s?|bonjour|bonsoir|sehr geehrter?|lieber?|hallo|guten tag|estimad[oa]s?"
    "|querid[oa]|apreciad[oa]|hola|gentile|gentilissim[oa]|car[oa]|ciao|buongiorno|prezad[oa]|olá"
    "|beste|geachte|halo|hai|уважаем(?:ый|ая)|здравствуйте"
)
#: Whom a guest greets, and what follows "dear" when it greets nobody.
NOT_A_GUEST = (
    rf"(?:{_OWNER}|{_FOREIGN_OWNER}|staff|team|dev|sir|madam|all|everyone|reader|fellow|future"
    r"|oh|me|god|lord|support|amazon|google|apple)s?\b"
)
#: What marks the greeted one as a person, and not a brand.
TITLE = r"\b(?:mrs?|ms|miss|mx|dr|herr|frau|familie|monsieur|madame|mme|sra?|señora?)\b"

_CLOSING = (
    r"(?:(?:with )?(?:best|kind(?:est)?|warm(?:est)?) )?(?:regards|wishes)|(?:yours )?sincerely"
    r"|yours (?:truly|faithfully)|(?:bien )?cordialement|atentamente|un (?:cordial )?saludo|saludos"
    r"|(?:mit )?(?:freundliche|herzliche|beste|viele|liebe)n? grü(?:ß|ss)en?"
)
_ROLE = (
    r"(?:(?:general|hotel|duty|store|restaurant|operations|front (?:office|desk)"
    r"|(?:guest|customer) \w+) manager|(?:the|la|die) (?:manager|management|direction|direktion)"
    r"|(?<=[,\n] |.\n)(?:manager|management|owner|proprietor|dire[ck]t(?:ora?|eur|rice)|gerente)"
    r"|customer (?:care|service|support)(?: team)?|(?:the|ihr|dein) (?:[\w'&]+[ -]){1,3}team)"
)
#: The end of a letter from someone who speaks for the business.
SIGN_OFF = (
    rf"\b(?:{_CLOSING})[,.!]?\s(?:{_PROPER}(?:,|\s-| from)?\s){{0,4}}{_ROLE}"
    rf"(?:,?\s(?:{_LINK} ){{0,2}}{_PROPER}){{0,5}}\W*$"
)

#: The pronouns of a business that writes to a customer.
WE = r"\b(?:we|our|wir|uns|unser\w*|nous|notre|nos|nuestr[oa]s?|\w+[aei]mos)\b"
YOU = r"\b(?:your?|ihnen|ihre?[mnr]?|dein\w*|dir|vous|votre|vos|usted|le|sus?|tus?)\b"
#: How a business says what it has done about a complaint.
REMEDY = r"\b(?:we(?:'ve|'ll| have| will)|wir haben|nous avons|hemos|your)\b"
#: Hints of a customer, too weak to outweigh an owner's phrases but enough where there are none.
CUSTOMER = (
    r"\b(?:my|me|they|so (?:we|i)|(?:host(?:ing|ed)|having|gave|charged|made) us|can you"
    r"|(?:we|i)(?:'ve| have| are|'re| both| all| really)* (?:had|loved?|liked?|enjoyed|needed|need"
    r"|want(?:ed)?(?! to)|hate|miss|felt|found|got|left|were|was|expected|been|waiting|ever|never)"
    r"|your (?:\w+ )?(?:place|home|house|flat|apartment|hospitality|books?|music|service|help)"
    r"|please (?:fix|add|bring|stop|make|write|keep)|bei (?:ihnen|euch|dir)|mein\w*|wir warten"
    r"|mon|ma|mes|chez vous|avons (?:adoré|aimé|passé)|votre (?:accueil|maison)|mis?|volveremos)\b"
)

_REVIEW = "(?:review|feedback|ratings?|comments?|survey|stars|kind words|compliments?)"
_MUCH = "(?: (?:so+|very|kindly|again|once|much|a lot))*"
_THANKS = rf"(?:thank(?:s| your?| u)|many thanks){_MUCH}(?:,? (?-i:[A-Z])[\w. ]{{1,20}},?)? for"
_WE_ARE = r"(?:(?:we|i)(?:'?re|'m| are| am| were| was) )"
_SO = r"(?:(?:so|very|really|truly|terribly|deeply|extremely|sincerely|genuinely|absolutely) ){0,2}"
_FEELING = "(?:sorry|glad|happy|pleased|delighted|thrilled|saddened|thankful|great|wonderful|nice)"
# Not "your feedback form", nor "your feedback, but the room was still filthy".
_ENDS = (
    r"(?![^.!?]{0,30}\bbut (?!we|i\b))"
    r"(?= ?[.!,:;-]|\n|$| (?:and|of|on|about|regarding|with|following|as|we|i|(?-i:[A-Z]\w*))\b)"
)

#: What only an owner says. One of these is enough.
OWNER_SURELY = (
    rf"{_THANKS} (?:(?:posting|sharing|leaving|writing|providing|completing)(?: [\w-]+){{1,4}}"
    rf"|your(?: [\w-]+){{0,2}}) (?:review|feedback|rating|survey){_ENDS}",
    rf"{_THANKS} (?:(?:taking|finding|giving) )?(?:\w+ ){{0,2}}(?:time|moments?|minutes)"
    r"(?: out of your day)? to (?:review|rate|(?:write|share|leave|post|provide|give|detail"
    rf"|complete|submit|send)(?: [\w-]+){{0,5}} (?:{_REVIEW}|experiences?|thoughts|stay))\b",
    rf"{_THANKS} (?:(?:choosing to )?stay(?:ing)? with us|(?:choosing|reviewing) (?:us|our)"
    rf"|(?:dining|shopping) with us|being our guest|(?:sharing|posting) your (?:\w+ )?comments)\b",
    rf"{_WE_ARE}{_SO}{_FEELING} (?:to (?:hear|read|learn|know) )?(?:that |how much )?"
    r"(?:you (?:enjoyed|had an? \w+ (?:stay|visit|time|experience)|were (?:not |un|dis)?satisfied)"
    r"|(?:about )?your (?:\w+ )?(?:stay|visit|experience))\b",
    r"(?:we|i) (?:\w+ )?(?:hope|look forward) to (?:welcom|serv)(?:e|ing) you\b",
    r"we (?:\w+ )?(?:appreciate|value) (?:your (?:\w+ )?(?:feedback|review)|you taking the time)",
    r"(?:merci|remercions)(?: \w+){0,2} (?:pour|de) (?:votre|vos) (?:\w+ ){0,2}"
    r"(?:avis|commentaires?|retour|évaluation)\b",
    r"(?:merci|remercions)(?: \w+)? d'avoir (?:pris le temps de (?:nous )?(?:partager|laisser"
    r"|rédiger|faire part)|(?:choisi|séjourné dans) notre|partagé votre (?:avis|expérience))",
    r"(?:dank|danke|danken ihnen)(?: \w+)? für (?:ihre?n?|deine?n?|eure?) (?:\w+ ){0,2}"
    r"(?:bewertung|feedback|rückmeldung|rezension)",
    r"(?:gracias por|agradecemos) (?:compartir |dejarnos )?(?:su|sus|tu|tus) (?:\w+ )?"
    r"(?:comentarios?|opini[oó]n|reseña|valoraci[oó]n)",
    r"(?:grazie|ringraziamo)(?: \w+)? per (?:la|il) (?:[st]u[ao]|vostr[ao]) (?:\w+ )?"
    r"(?:recensione|feedback|commento)",
    r"(?:obrigad[oa] pel[oa]|agradecemos(?: [oa]| pel[oa])?) (?:seu|sua) "
    r"(?:comentário|avaliação|feedback)",
    r"(?:bedankt|dank(?: u| je)?(?: ?wel)?) voor (?:uw|je|jouw) (?:\w+ )?"
    r"(?:review|beoordeling|recensie|feedback)",
    r"terima ?kasih (?:atas|untuk) (?:ulasan|review|masukan)",
    r"dziękujemy za (?:\w+ )?opinię",
    r"(?:спасибо|благодарим(?: вас)?) за (?:\w+ ){0,2}отзыв",
)
#: How an owner begins, and now and then a guest. It needs one more sign.
OWNER_OFTEN = (
    rf"{_THANKS} (?:staying(?! open)|choosing(?! to (?!stay))|reviewing|letting us know"
    r"|reaching out|bringing (?:this|these|it) to our|sharing your (?:\w+ )?(?:experience|thoughts)"
    rf"|(?:your|the|this|such an?) (?:[\w-]+ ){{0,2}}(?:{_REVIEW}|business|loyalty|stay){_ENDS}"
    r"(?<!the stay)(?<!this stay))",
    rf"{_WE_ARE}?{_SO}(?:sorry to (?:hear|read|learn)|sorry (?:that )?you(?:r|'re)?"
    rf"|{_FEELING} (?:to (?:hear|read|learn) )?(?:that )?you "
    r"(?:enjoyed|liked|loved|had|found))\b",
    rf"we(?:'re| are| were) {_SO}(?:{_FEELING}|disappointed) "
    r"to (?:hear|read|learn) (?:that )?your?\b",
    rf"(?:we(?:'re| are) {_SO}sorry|(?:we|i) (?:\w+ )?(?:would like to (?:\w+ )?)?apologi[sz]e)\b"
    r"(?! (?:we|that we|to (?:say|report|have)|if|in advance|for (?:my|the (?:long|length))))",
    r"please accept (?:our|my) (?:\w+ )?apolog|sorry (?:for|about) (?:the|any) inconvenience",
    r"nous sommes (?:\w+ )?(?:désolés|navrés|ravis|heureux) (?:que vo|d'apprendre|de lire)",
    r"es tut uns (?:\w+ )?leid",
    r"(?:es freut uns|wir freuen uns|wir bedauern)(?: \w+)?, dass (?:sie|ihnen)",
    r"(?:lamentamos|sentimos|nos alegra)(?: mucho)? (?:saber |leer )?que (?:[st]u|haya)s?\b",
    r"gracias por (?:elegirnos|alojarse)|ci (?:dispiace|scusiamo) (?:che|per)|het spijt ons",
    r"mohon maaf atas",
)
#: What supports the other signs. Alone it is nothing: a customer has a team and guests too.
OWNER_TOO = (
    r"on behalf of (?:the|our|all|everyone)|it was (?:\w+ )?(?:a|our) pleasure (?:having|to)",
    r"(?:hope|look(?:ing)? forward) "
    r"(?:to see(?:ing)? you|(?:that )?you(?:'ll| will)? (?:come|give))",
    r"(?:see|(?:welcom|serv|hav)(?:e|ing)|host(?:ing)?) you "
    r"(?:again|back|as our|stay|next|on your)",
    r"your (?:recent|next) (?:stay|visit)|your (?:feedback|comments|satisfaction|expectations)",
    r"(?:stay(?:ed|ing)?|time|experience|visit) with us|our (?:valued )?(?:guests|customers)",
    r"our (?:entire |whole )?(?:team|staff|hotel|property)|we (?:\w+ )?(?:strive|aim|pride)\b",
    r"please (?:contact|e-?mail|call|reach out to|write to|dm) us|your (?:refund|order|booking)",
    r"(?:general|guest relations|front office) manager\W*$|the management\W*$",
    r"votre (?:prochain )?séjour|vous (?:accueillir|revoir)|notre (?:équipe|établissement)",
    r"ihre[nm]? (?:aufenthalt|besuch)|(?:wieder|bei uns) begrüßen|unser(?:em)? team",
    r"[st]u (?:próxima )?estancia|volver a (?:verle|verte|recibirle)|nuestro equipo",
    r"suo soggiorno|rivederl[ae]|uw verblijf|te (?:mogen )?verwelkomen|sua estadia",
)
#: What only a guest says.
GUEST = (
    r"(?:we|i) (?:stayed|booked|paid|bought|ordered|checked in|waited|complained)\b",
    r"(?:we|i)(?:'ll| will| would| won't| wouldn't)(?: \w+)? (?:be back|return|come back|stay)\b",
    r"(?:my|our) (?:stay|room(?! rates| types)|wife|husband|money|complaint|refund)\b",
    r"your (?:staff|hotel|rooms|restaurant|app|company|product|receptionist|manager)\b",
    r"never again|(?:let|letting) (?:us|me) down|stay away|do(?: not|n't) (?:stay|buy|book)\b",
    r"(?:is|was|that's) (?:all|what) (?:they|he|she|we got|i got)|they (?:said|say|wrote|told)\b",
    r"notre (?:séjour|chambre)|unser(?:em)? (?:aufenthalt|zimmer)|nuestra (?:estancia|habitación)",
)
#: What may come between the start of a reply and its first telling phrase.
LEAD_IN = (
    r"(?:wow|first(?:ly| of all)?|(?:we|i)(?: would|'d)? (?:like|want|wanted) to|we|i|a big|it's"
    r"|it (?:is|was)|please allow (?:us|me) to|sincerely|on behalf of [^,!?]{1,60}|un grand"
    r"|nous vous|vielen|herzlichen|lieben|wir|muchas|muchísimas"
    r"|mil|l[ae]|ti|muito|hartelijk|большое)"
)
#: How a guest brings in somebody else's words, which are then part of the review.
QUOTING = (
    r"\b(?:said|says?|saying|wrote|replied|reads?|told (?:us|me)|(?:got|received|was|is)"
    r"(?: [\w-]+){0,4} (?:e-?mail|letter|message|reply|response))[:,]? ?$|(?:@\w+:? | ')$"
)
#: Signs of a letter from a help desk, which a guest has pasted in.
PASTED_LETTER = (
    r"for (?:contacting|your? (?:[ie]nquiry|e-?mail))|this (?:e-?mail|letter)|open letter"
)

#: A text is searched only where a word of a first list is soon followed by one of the second.
TRIGGERS = (
    ("thank thanks", "review feedback rating ratings comments kind sharing letting reaching"),
    ("thank thanks appreciate value", "your time"),
    ("for", "staying choosing reviewing bringing dining feedback"),
    ("your", "review feedback"),
    ("taking", "review share write leave provide post"),
    (
        "dear hi hello hey geehrter geehrte hallo cher chère bonjour estimado estimada hola",
        "we we're we've our thank thanks it behalf your mr mrs ms miss mx dr herr frau wir "
        "monsieur madame nous sr sra señor señora hemos sentimos",
    ),
    (
        "regards wishes sincerely faithfully general relations duty cordialement grüßen grüße "
        "saludo saludos atentamente",
        "manager management owner proprietor team customer direction directeur direktor director",
    ),
    ("glad happy pleased delighted thrilled saddened thankful", "your enjoyed hear had"),
    ("sorry", "hear read learn you your inconvenience"),
    ("we we're please like", "sorry apologize apologise"),
    ("hope forward", "welcome welcoming serve serving"),
    (
        "merci remercions désolés navrés ravis dank danke danken freut freuen bedauern tut gracias "
        "agradecemos lamentamos sentimos alegra grazie ringraziamo dispiace scusiamo obrigado "
        "obrigada bedankt spijt kasih maaf dziękujemy спасибо Спасибо благодарим Благодарим",
        "votre vos vous d'avoir d'apprendre bewertung feedback rückmeldung rezension leid ihnen su "
        "sus tu tus haya elegirnos alojarse per che seu sua voor ons atas untuk za за",
    ),
)
#: The same for headings. Where the second list is empty, any word will do.
HEADING_TRIGGERS = (
    (
        "response reply answer réponse reponse antwort respuesta resposta "
        "risposta reactie antwoord odpowiedź svar tanggapan balasan respons ответ Ответ",
        "from by owner management manager developer host seller review thank thanks dear hi du de "
        "des der vom von del della dello dal di do da van från fra dari pemilik penjual "
        "właściciela владельца разработчика отеля продавца",
    ),
    (
        "owner owner's management manager manager's developer host host's seller seller's vendor "
        "merchant business company hotel hotel's property restaurant shop store brand admin "
        "manufacturer official",
        "response reply answer",
    ),
    ("replied responded geantwortet antwortete répondu respondió", ""),
)
