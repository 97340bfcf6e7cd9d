"""What a column's header suggests, in English, German, French, Spanish, Italian, Portuguese, Dutch and Chinese."""

import re
from dataclasses import dataclass

import polars as pl

from graphres.tables.kinds import text

IDENTIFIES, SHARED, DESCRIBES = "identifies", "shared", "describes"


@dataclass(frozen=True)
class Hint:
    #: Columns with one meaning, in two sources, are likely one attribute.
    meaning: str = ""
    #: The column's kind, if its values allow it.
    kind: str | None = None
    role: str | None = None
    #: How strongly the header says that the column names the entity.
    naming: float = 0.0


VARIANT = Hint("variant", None, IDENTIFIES)
#: A header's words are matched with a space on both sides. The first pattern that fits gives the hint.
_HINTS = (
    (Hint("birthplace", "place", SHARED), "birth ?(place|city|town|country)|place of birth|geburtsort| pob |lieu de"),
    (
        Hint("born", "date", IDENTIFIES),
        "birth| dob | born |geburt|geboren|naissance|nacimiento| nac |nasci|geboorte|rozhdeni|urodzeni|"
        "n[ag](m|y|ay) sinh|dogum|fodelse|syntyma|lmyld|saengnyeon|生年月日|出生|生日",
    ),
    (Hint("died", "date", IDENTIFIES), " (death|died|dod) "),
    (Hint("email", "email"), " e ?mail|courriel|correo|邮箱"),
    (Hint("fax", "phone", SHARED), " fax|telefax"),
    (
        Hint("phone", "phone", SHARED),
        "phone| tel |telefo|mobil| cell | handy |portable|movil|celular|lhtf|dien thoai|电话|電話|手机",
    ),
    (Hint("url", "url", SHARED), " (url|web|website|homepage|www|domain|link) "),
    (
        Hint("alias", None, IDENTIFIES),
        "alias| aka | dba |(alt|alternate|alternative|other|former|trading|nick) ?names? ",
    ),
    (Hint("maiden", "name", SHARED), "maiden|geburtsname"),
    (
        Hint("associate", None, SHARED),
        " (spouse|wife|husband|father|mother|parent|employer|manager|director|owner|agent|guardian|ceo|boss|doctor)",
    ),
    (Hint("middle", "middle", IDENTIFIES), "middle| mname| mi |patronym|otchestvo"),
    (
        Hint("surname", "surname", IDENTIFIES, 2),
        "surname|(last|family) ?n(ame|m)| .?last $| family $| lname|nachname|familienname|apellido|cognome|sobrenome"
        "|achternaam|nom de famille"
        "|familiya|nazwisko|efternamn|soyad|sukunimi| 姓 ",
    ),
    (
        Hint("given", "given", IDENTIFIES, 2),
        "(first|given|fore|christian) ?n(ame|m)| initials? $| .?first $| given $| fname|vorname|prenom|voornaam"
        "| imya | imie |fornamn|etunimi",
    ),
    (Hint("suffix", "suffix", IDENTIFIES), " suffix"),
    (Hint("salutation", "title"), " (salutation|honorific|anrede|civilite|aanhef) "),
    (Hint("sex", "category", IDENTIFIES), " (sex|gender|geschlecht|sexe|sexo|sesso|geslacht|性别) "),
    (Hint("postcode", "postcode", SHARED), " zip|post ?(al)? ?code| plz |postleitzahl|postal| cep | cap |邮编"),
    (Hint("latitude", "coordinate"), "lat(itude|itud)? |breitengrad|纬度"),
    (Hint("longitude", "coordinate"), "(lon|lng|longitude?) | long |langengrad|经度"),
    (Hint("house", "house", SHARED), "(house|street|building|haus|huis) ?(no|nr|num|number|nummer) "),
    (Hint("flat", "flat", SHARED), " (flat|apt|apartment|suite|unit (no|number)) "),
    (
        Hint("address", "address", SHARED),
        "addr|adres|street|strasse|anschrift|direccion|domicilio|indirizzo|endereco|straat"
        "| rue | calle |ulica|地址|住所",
    ),
    (
        Hint("town", "place", SHARED),
        " (city|town|suburb|locality|municipality|ort|stadt|wohnort|ville|ciudad|citta|cidade|plaats"
        "|stad|gorod|miasto|localidad|城市) ",
    ),
    (
        Hint("region", "place", SHARED),
        " (state|st|county|province|region|district|borough|neighbou?rhood|country|land|pays|pais|location) ",
    ),
    (
        Hint("record", None, DESCRIBES),
        " (order|invoice|transaction|receipt|ticket|batch|row|record|session|payment|created|updated|modified|entered"
        "|timestamp|signup|status|channel|campaign|carrier|warehouse|coupon|amount|total|balance|quantity|qty|notes?"
        "|comments?|remarks?|rating|score|betrag|menge|montant|importe|bestell\\w*|rechnung\\w*|金额|备注) ",
    ),
    (Hint("doi", "code", IDENTIFIES), " (doi|di) "),
    (Hint("serial", "code", SHARED), " (e? ?issn|sn|ei) "),
    (Hint("model", "code", IDENTIFIES), " (model ?(no|nr|num|number)|mpn|part ?(no|number)) |^ model $"),
    (
        Hint("article", "code", IDENTIFIES),
        " (sku|asin|(item|article|artikel|material|stock|product) ?(no|nr|num|number|nummer|code)) ",
    ),
    (
        Hint("identifier", "code", IDENTIFIES),
        " (ssn|soc sec|social security|nino|nhs|tax|vat|ein|tin|passport|licen[cs]e|national id|reg|registration|crn"
        "|npi|lei|duns|siren|siret|nif|cif|dni|cpf|cnpj|bsn|pesel|inn|personnummer|kvk|iban|isbn|ean|upc|gtin|barcode|pmid|vin"
        "|serial|orcid|isin|cusip|sedol|isrc|imo|imei|cas|身份证号?"
        "|(emp|employee|staff|payroll|student) ?(id|no|nr|num|number)) ",
    ),
    (Hint("price", "number", SHARED), "price|preis| prix |precio|prezzo|preco|prijs| cost |价格"),
    (
        VARIANT,
        " (variant|size|pack|colou?r|edition|version|vintage|capacity|flavou?r|strength|dose|dosage"
        "|grosse|farbe|taille|millesime|talla) ",
    ),
    (
        Hint("dimension"),
        " (width|length|height|depth|diameter|thickness|voltage|wattage|breite|lange|hohe) |^ (material|finish) $",
    ),
    (Hint("rooms", None, SHARED), " (beds|bedrooms|baths|bathrooms|sq ?ft|floor area|lot size|wohnflache) "),
    (Hint("year", "year"), "year| yr | py |jahr|annee| ano | anno |jaar| 年"),
    (Hint("month", "month"), "month|monat| mois | mes |mese|maand"),
    (Hint("day", "day"), " (day|tag|jour|dia|giorno|dag) "),
    (Hint("date", "date"), "date |datum|fecha|日期| (start|starts|begin|datetime|time|when) "),
    (Hint("pages", None, IDENTIFIES), " (pages?|bp|sp|seiten) "),
    (Hint("volume", None, SHARED), " (volume|vol|vl|issue|is) "),
    (Hint("authors", "list", SHARED), "author|autor|auteur| (au|af|editors?|starring|cast|actors?|writers?) |作者"),
    (Hint("brand", None, SHARED), " (brand|chain|manufacturer|make|marke|hersteller|marque|marca|merk|brewery|品牌) "),
    (Hint("maker", None, SHARED), " (artist|studio|band|performer|composer|interpret|kunstler) "),
    (Hint("venue", None, SHARED), " (journal|venue|so|booktitle|publisher|pu|album|series|committee|agency|dept) "),
    (Hint("position", None, SHARED), "job ?title|^ (job|position|vacancy|role) $"),
    (Hint("account", None, SHARED), " (user ?name|screen ?name|handle) "),
    (
        Hint("category", None, SHARED),
        "categor|kategor|type |genre| (class|occupation|job|profession|industry|cuisine) ",
    ),
    (Hint("description", None, SHARED), "descri|beschreibung|abstract|summary| (ab|bio|biography|text|plot) "),
    (
        Hint("name", "firm", IDENTIFIES, 1.5),
        "company|compan[yi]|organi[sz]a|business|vendor|supplier|institution|affiliation| (firm|firma|org|payee) "
        "|empresa|proveedor|societe|entreprise|fournisseur|azienda|fornitore|bedrijf|leverancier|unternehmen|lieferant"
        "|公司",
    ),
    (
        Hint("name", "person", IDENTIFIES, 2),
        "(full|person|patient|donor|employee|student|member|voter) ?name|^ (patient|employee|student) $|姓名|氏名|名前"
        "| fio | ho (va )?ten |ad soyad| ireum ",
    ),
    (Hint("contact", "person", SHARED, 0.5), "contact|kontakt|ansprech"),
    (
        Hint("name", None, IDENTIFIES, 2),
        "^ (name|lsm|namn|navn|nazwa|nimi|nom|nombre|nome|naam|title|titel|titre|titulo|titolo|ti|名称|标题) $",
    ),
    (Hint("name", "text", IDENTIFIES, 2), "headline|schlagzeile| (project|study|paper|article|book|film|movie) title"),
    (Hint("category", None, None, 1), " (subject|betreff) $"),
    (
        Hint("name", None, IDENTIFIES, 1.5),
        "name|title|bezeichnung| (nom|nombre|nome|naam|customer|client|kunde|cliente) $|名称",
    ),
    (Hint("product", None, None, 1), "produ[ck]t|produit| (item|article|artikel|song|track|label) "),
)
_PATTERNS = [(hint, re.compile(pattern)) for hint, pattern in _HINTS]
_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def hints_of(headers: list[str]) -> list[Hint]:
    spaced = pl.Series([_BREAKS.sub(" ", header) for header in headers], dtype=pl.String)
    words = text.plain_words(text.folded(spaced)).fill_null("").str.replace_all(r"(\p{Han}) ", "$1").str.strip_chars()
    return [next((hint for hint, pattern in _PATTERNS if pattern.search(f" {one} ")), Hint()) for one in words]
