<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="ell" tilewidth="32" tileheight="32" tilecount="2" columns="2">
 <image source="ell.png" width="64" height="32"/>
 <tile id="0">
  <objectgroup><object id="1" x="0" y="0"><polygon points="0,0 22,0 22,10 12,10 12,28 0,28"/></object></objectgroup>
 </tile>
 <tile id="1">
  <objectgroup><object id="1" x="0" y="0" width="32" height="32"/></objectgroup>
 </tile>
</tileset>
