"""One page as an archive's tools describe it, for a picture of 200 x 176 pixels."""

PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Page imageFilename="scans/Letter 1.tif" imageWidth="200" imageHeight="176">
  <ReadingOrder><OrderedGroup id="o">
    <RegionRefIndexed index="1" regionRef="note"/><RegionRefIndexed index="0" regionRef="body"/>
  </OrderedGroup></ReadingOrder>
  <TextRegion id="note" custom="structure {type:Margin note;}">
    <Coords points="2,116 198,116 198,170 90,174 2,170"/>
    <TextLine id="third" custom="structure {type:Handwritten;}">
      <Coords points="6,120 190,120 190,156 90,160 6,156"/><Baseline points="6,150 190,150"/>
      <TextEquiv><Unicode>P. S. Soon</Unicode></TextEquiv>
    </TextLine>
  </TextRegion>
  <TextRegion id="body" type="paragraph">
    <Coords points="2,2 198,2 198,110 2,110"/>
    <TextLine id="second" custom="readingOrder {index:1;}">
      <Coords points="6,64 190,66 190,100 90,104 6,98"/><Baseline points="6,92 90,95 190,94"/>
      <TextEquiv><Unicode>thank you</Unicode></TextEquiv>
    </TextLine>
    <TextLine id="first" custom="readingOrder {index:0;}">
      <Coords points="6,8 90,6 190,8 190,44 6,44"/><Baseline points="6,38 190,38"/>
      <TextEquiv><Unicode>Dear Sir,</Unicode></TextEquiv>
    </TextLine>
  </TextRegion>
  <ImageRegion id="seal" custom="structure {type:Seal;}">
    <Coords points="150,160 198,160 170,175"/>
  </ImageRegion>
</Page></PcGts>"""
TEXTS = ["Dear Sir,", "thank you", "P. S. Soon"]
