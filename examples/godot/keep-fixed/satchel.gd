extends Node

var key = null
var gold = 0
