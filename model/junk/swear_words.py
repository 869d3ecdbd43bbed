"""Swear words and slurs as patterns of RE2, in lower case and separated by white space.

`~` stands for any letters, and `_` for a space or a hyphen. Published lists do not suit reviews: they hold words such
as "nipple", "knob" and "suck", which are the plain names of things that shops sell and of what those do.
"""

# These are no ordinary word in the other languages, so they count in any review. People also swear in English.
IN_ANY_LANGUAGE = {
    "en": """
        ~fuck~ f(?:uc|ck|uk|cuk|vck|uq)(?:ing?|ed|ers?)? fukk(?:en|ing?) dafu[qk] mofo effing? wtf stfu gtfo omfg lmfao
        fml (?:bull|horse|dog|bat|ape|dip|jack)?shit(?:s|e|y|tier|tiest|ting|ted|ters?)?
        shit(?:ty|load|show|hole|head|storm|bag|fest|post|less|ton)~
        (?:bull)?crap(?:py|pier|piest|ped|ping|per|ola|load|ton|fest|tastic)? (?:god_?)?damn(?:it|ed)? dammit goddam~
        (?:ass|arse)_?(?:hole|hat|wipe)s? buttholes? (?:dumb|jack|smart|bad|kick|fat|lame)ass(?:es|ery|ed)?
        half_?(?:ass|ars)ed (?:my|your|the|his|her|their|an|of|kicks?|kicked|dumb|bad|cheap|big|like)_(?:ass|asses|arse)
        bitch(?:es|y|ing?|ed)? cunts? twats? wank(?:ers?|ing) bollocks piss(?:ed|es|ing)? douche_?bags? dickheads?
        cocksuck~ whores? slutty titties blow_?jobs? nigg(?:ers?|as?|az) faggots? retarded (?:the|as|bloody)_hell
    """,
    "de": """
        ~schei(?:ß|ss)~ beschissen~ arsch~ verarsch~ (?:ge|ver)fickt~ fick(?:t|er|_dich) ~fotzen? wichser~ huren?sohn~
        ~kacke bekackt~ verkack~ verpiss~ (?:gott)?verdammt~ drecks(?:ding|spiel|teil|laden|zeug|ger[aä]t|sau)~
        mistst[uü]ck schlampen?
    """,
    "fr": """
        merd(?:es?|ique~|ier|eux|euse) emmerd~ putains? conn(?:ard|asse|erie)s? encul[eé]~ salop(?:e|es|ard|erie)s?
        chiant(?:e|s|es)? (?:fai[ts]|faire|à)_chier chiottes? couilles? foutre foutage fdp ta_gueule
    """,
    "es": """
        mierd~ (?:hij[oa]s?_de|de|la|una|esta|que)_puta put[oa]s putadas? hijueputa~ joder jodid[oa]s? coño gilipoll~
        cabr[oó]n(?:es|a|ada)? cojon(?:es|udo|uda) pendej~ chingad~ chingar carajo maric[oó]n~ cagadas? me_cago
    """,
    "it": """
        cazz(?:o|i|at[ae]|one) incazz~ merd(?:a|os[oaie]|acci[ae]) stronz(?:[oiae]|at[ae]) (?:vaf+an|af+an|fan)culo
        coglion~ puttan(?:a|e|at[ae]) minchi(?:a|at[ae]) fottut[oaie] porc[oa]_(?:dio|troia|madonna)
    """,
    "pt": "merdas caralh~ fod(?:a_se|er|eu|id[oa]s?) puta_que filh[oa]s?_da_puta putaria bucetas? pqp vsf cuz[aã]o",
    "nl": """
        godver~ klootzak~ klote(?:ding|zooi|spel)? verdomme kut(?:ding|spel|product|zooi)~
        (?:kanker|tering|tyfus)(?:zooi|ding|lijer)~
    """,
    "pl": "~kurw[aiyoęą]~ ~pierdol~ chuj~ g[oó]wn(?:o|a|ian~) zajebi~ jeban~",
    "tr": "siktir~ orospu~ amına boktan",
    "ru": """
        (?:на|по|ни|а|о|до|за|не)?ху[йяеёию]~ хул[ие] збс блэт блеать ~пизд~ ~пезд[аео]~ бля ~бляд~ блять~ пздц
        (?:за|на|по|у|вы|до|про|от|пере|[а-я]{1,3}[ъь])?[её]б(?:а[лнтш]~|ыв~|[ауи]|ну~|л[оаяи]~|[её][тшм]~|уч~|ис[ья]|[оа]к|ищ~|ош~)
        долбо[её]б~ сук[аиу] суч(?:ар|ь)~ сукин~ муда(?:к(?:[аиуе]|о[вм]|ами?)?|ч~) мудил~ (?:рас)?пид[оа]р~ г[ао]вн~
        дерьм~ ~жоп~ (?:на|по|ни)?хер(?:а|н[яиюе]~|ов~)? залуп~ шлюх~ г[ао]ндон~
        (?:за|на|об|обо|про|по|вы|у)?сра(?:ть|л|ли|н~|ч)~ (?:за|на|по)?дроч~ гр[её]бан+[ыаоу]~ blyat cyka
    """,
    "id": """
        bangsat~ bajingan kontol~ memek ngentot~ jancu?o?k brengsek goblo[kg] tolol keparat anj(?:ir|rit|ay|g) taik
    """,
}
# These are ordinary words elsewhere: "dick" in German, "retard" in French, "slut" in Swedish, "con" in Spanish.
IN_ITS_OWN_LANGUAGE = {
    "en": """
        ~shit shit~ douche wank turds? ass(?:es)? arses? dick(?:s|ing|ish)? cocks? tits pussy pussies bastards? sluts?
        retards? fags? (?:a|you)_prick hell_of_a
    """,
    "de": "fick(?:en)? kack~ huren? pisse titten",
    "fr": "cons? connes? cul putes? bordel chier nique~ bites? foutue?s? bâtards?",
    "es": "put[oa] culos? verga hostias? pinches? jode",
    "it": "culo figa cagat[ae] cagare bastard[oiae]",
    "pt": "porra bostas? fodas? put[oa] cu cacete viado",
    "nl": "kut~ lul hoer(?:en)? neuk(?:en|t) reet",
    "tr": "amk bok piç",
    "id": """
        (?:dasar|woi|seller|penjual|barang)_(?:anjing|babi) (?:anjing|babi)_(?:lah|lu|lo|banget|bgt) ta[ie] asu bego
        kampret
    """,
}
# These scripts run words together, so these count inside a word too.
UNSPACED = """
    씨[발팔빨] 시[발팔] ㅅㅂ ㅆㅂ ㅈㄴ ㅂㅅ 병신 개새[끼기] 좆 존나 지랄 염병 미친[놈년] 개같[은네다] 엿같 빌어먹을 젠장
    クソ (?:糞|くそ)(?:ったれ|みたい|まず|不味|すぎ|過ぎ|ゲー|商品|野郎) (?:^|[、。])くそ(?:$|[!！、。]) ちくしょう 畜生
    くたばれ 死ね(?:$|[!！。よ]) ファック キチガイ [他她你][妈媽]的 [真太][他特][妈媽] (?:^|[，。！,])[妈媽]的
    [操草肏]你 [卧臥我][槽操](?:$|[^作心控纵縱]) [傻煞装裝牛][逼屄] 傻b 狗屎 狗屁 [混浑]蛋 王八蛋 尼[玛瑪] 草泥[马馬]
    幹你 屌
"""
# What holds a swear word and is none.
INNOCENT = r"""
    moby_dick philip_k\.?_dick spotted_dick (?:stop|ball|drain)_cocks? shitak[ei]s? dick['’]s mishit \*in(?:nen)?
    cock_a_doodle pussy_(?:bow|willow|cat) 시발[점역택] 다시발 역시발 [혹항즉동잠임]시[발팔] 출시발 택시발
    [ァ-シス-ヶー]クソ ファック[スシ] [给給][他她你][妈媽]的 [体體]操你 [起甘香牧]草你
"""
# The words that people disguise, as in "sh1t", "f*ck" and "f u c k".
DISGUISED = """
    fuck fucks fucked fucker fucking fuckin motherfucker shit shits shitty bullshit bitch bitches asshole assholes cunt
    damn crap crappy pissed scheiße scheisse scheiß scheiss arsch arschloch merde putain mierda joder cazzo merda
    caralho kurwa kontol bangsat блять блядь сука хуй нахуй пиздец говно
"""
